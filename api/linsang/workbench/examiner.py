"""Runs the rules' tests: on request, and as the gate that every deploy must pass.

A test runs with its rule's kin alone, and its result stands for as long as they do. So a deploy
waits only for the tests that it could change.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from threading import Event

from linsang.problems import ProblemError
from linsang.wording import counted
from linsang.workbench.anatomy import Anatomy
from linsang.workbench.explanations import ranked, summary
from linsang.workbench.kin import Kinship
from linsang.workbench.language import Language
from linsang.workbench.reasons import Reasoner
from linsang.workbench.rule_tests import RuleTests
from linsang.workbench.schemas import Expectation, RuleTest, RuleTestResult, RuleTestRun
from linsang.workbench.subjects import Subject, Subjects
from linsang_ingest.engine import Engine, EngineError
from linsang_ingest.engine.explaining import Attempt, explain
from linsang_ingest.engine.ruleset import Ruleset

_AT_ONCE = 4
_REMEMBERED = 20_000
_MUST = {Expectation.MATCH: "must match", Expectation.NO_MATCH: "must not match"}


class Examiner:
    def __init__(
        self,
        tests: RuleTests,
        subjects: Subjects,
        language: Language,
        engine: Engine,
        scratch: Path,
    ) -> None:
        self._tests = tests
        self._subjects = subjects
        self._language = language
        self._engine = engine
        self._scratch = scratch
        self._known: dict[tuple[int, str], tuple[bool, str]] = {}
        self.stop = Event()

    def run(self, subject: Subject, stop: Event) -> RuleTestRun:
        tests = [test for test in self._tests.all() if _of(test) == subject.rule.identity]
        results = self._examine(tests, subject.kinship, stop)
        return RuleTestRun(passed=all(result.passed for result in results), results=results)

    def gate(self, candidate: Ruleset) -> None:
        """Refuses a ruleset that changes a rule whose test then fails, or that breaks a test.

        A test that fails already, as one kept to show a miss does, holds up no other rule.
        """
        after = Kinship(candidate)
        enforced = [test for test in self._tests.all() if test.enforced]
        failed = [r for r in self._examine(enforced, after, self.stop) if not r.passed]
        if not failed:
            return
        before = Kinship(self._subjects.newest())
        untouched = [r.test for r in failed if before.find(_of(r.test)) == after.find(_of(r.test))]
        excused = {r.test.id for r in self._examine(untouched, before, self.stop) if not r.passed}
        if failed := [result for result in failed if result.test.id not in excused]:
            raise _refusal(failed)

    def _examine(
        self, tests: Sequence[RuleTest], kinship: Kinship, stop: Event
    ) -> list[RuleTestResult]:
        """The tests of rules that are not in the ruleset are left out."""
        rules = (kinship.find(identity) for identity in {_of(test) for test in tests})
        settings = {rule.identity: (rule, kinship.narrowed(rule)) for rule in rules if rule}

        def result(test: RuleTest) -> RuleTestResult:
            try:
                passed, sentence = self._outcome(test, *settings[_of(test)], stop)
            except (ProblemError, EngineError) as error:
                cause = error.detail if isinstance(error, ProblemError) else error
                passed, sentence = False, f"It could not be run. {cause}"
            return RuleTestResult(test=test, passed=passed, sentence=sentence)

        with ThreadPoolExecutor(_AT_ONCE, "rule-test") as threads:
            return list(threads.map(result, [test for test in tests if _of(test) in settings]))

    def _outcome(
        self, test: RuleTest, rule: Anatomy, kin: Ruleset, stop: Event
    ) -> tuple[bool, str]:
        if known := self._known.get(key := (test.id, kin.digest)):
            return known
        specimen = self._tests.specimen(test)
        ruleset = specimen.fitted(kin)
        trace = explain(
            self._engine, ruleset, rule.identity, specimen.recording, stop, scratch=self._scratch
        )
        if matches := sum(_counts_as_match(rule, attempt) for attempt in trace.flows):
            sentence = f"It matches {counted(matches, 'flow')}."
        else:
            variables = self._language.variables(ruleset)
            reasoner = Reasoner(rule, Kinship(ruleset), self._language.by_name, variables)
            sentence = summary(ranked(trace.flows, reasoner), trace)
        if len(self._known) >= _REMEMBERED:
            self._known.clear()
        outcome = self._known[key] = bool(matches) == (test.expect is Expectation.MATCH), sentence
        return outcome


def _of(test: RuleTest) -> tuple[int, int]:
    return test.gid, test.sid


def _counts_as_match(rule: Anatomy, attempt: Attempt) -> bool:
    """An alert; or for a rule that never raises one, a match."""
    passes = rule.action == "pass" and attempt.pass_sid in (None, rule.identity[1])
    silent = ("noalert", "pass") if passes else ("noalert",)
    return attempt.matched or attempt.failed_keyword in silent


def _refusal(failed: Sequence[RuleTestResult]) -> ProblemError:
    first, others = failed[0], len(failed) - 1
    test = first.test
    return ProblemError(
        HTTPStatus.CONFLICT,
        f"Nothing was deployed: rule {test.sid} {_MUST[test.expect]} its test {test.id}, "
        f'"{test.name}". {first.sentence} '
        + (f"{counted(others, 'other test')} failed too. " if others else "")
        + "Change the rule, or in the workbench stop enforcing the test or delete it.",
        failed_tests=[result.model_dump(mode="json") for result in failed],
    )
