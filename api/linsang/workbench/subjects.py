"""The rule that a question is about, in the ruleset that it would be part of."""

from dataclasses import dataclass
from http import HTTPStatus
from itertools import chain

from linsang.problems import ProblemError
from linsang.rules.rulesets import Rulesets
from linsang.rules.schemas import RuleDetail, RuleState
from linsang.rules.search import RuleSearch
from linsang.rules.service import Rules
from linsang.rules.text import Draft, Submission
from linsang.workbench.anatomy import Anatomy
from linsang.workbench.kin import Kinship
from linsang.workbench.schemas import Remark, RuleChoice, TextSpan
from linsang_ingest.engine.ruleset import Ruleset

_LOCAL_SIDS = range(1_000_001, 2_000_000)


@dataclass(frozen=True)
class Subject:
    text: str
    """As it was given, with any other rules."""
    draft: Draft
    rule: Anatomy
    kinship: Kinship
    """Of the newest ruleset with `text` in it."""
    standing: Remark | None
    """Set unless the rule is deployed just as it is."""

    def span(self, start: int, end: int) -> TextSpan:
        """Where a stretch of the rule, which is joined into one line, stands in `text`."""
        last = self._place(end - 1)
        after = last[0], last[1] + 1
        first = self._place(start) if start < end else after
        return TextSpan(line=first[0], column=first[1], end_line=after[0], end_column=after[1])

    def _place(self, offset: int) -> tuple[int, int]:
        piece = next(piece for piece in reversed(self.draft.pieces) if piece.offset <= offset)
        return piece.line, piece.column + offset - piece.offset


class Subjects:
    def __init__(self, rules: Rules, search: RuleSearch, rulesets: Rulesets) -> None:
        self._rules = rules
        self._search = search
        self._rulesets = rulesets

    def newest(self, sensor: str | None = None) -> Ruleset:
        return self._rulesets.get(self._rulesets.newest.number, sensor)

    def resolve(self, choice: RuleChoice) -> Subject:
        """Raises `ProblemError`, with `errors` as a validation has them if the text is refused."""
        deployed = Kinship(self.newest())
        wanted = (
            None if choice.sid is None else (1 if choice.gid is None else choice.gid, choice.sid)
        )
        if choice.text is not None:
            text = self._checked(choice.text)
        elif wanted:
            running = deployed.find(wanted)
            text = running.text if running else self._checked(self._search.get(*wanted).text)
        else:
            raise ProblemError(
                HTTPStatus.UNPROCESSABLE_ENTITY, "Give a rule's `text`, or a stored rule's `sid`."
            )
        submission = Submission()
        submission.read(text)
        chosen = [draft for draft in submission.drafts if wanted in (None, draft.identity)]
        if not chosen:
            raise ProblemError(
                HTTPStatus.UNPROCESSABLE_ENTITY, f"No rule of the text has the sid {choice.sid}."
            )
        rule = Anatomy.of(chosen[-1].text)
        standing = self._standing(rule, deployed)
        kinship = deployed
        if standing or submission.drafts[1:]:
            lines = "\n".join(draft.text for draft in submission.drafts)
            kinship = Kinship(deployed.ruleset.with_rules(lines))
        return Subject(text, chosen[-1], rule, kinship, standing)

    def free_sid(self) -> int:
        used = {sid for _, sid in self._rulesets.catalogue.rules if sid in _LOCAL_SIDS}
        following = range(max(used, default=_LOCAL_SIDS.start - 1) + 1, _LOCAL_SIDS.stop)
        return next((sid for sid in chain(following, _LOCAL_SIDS) if sid not in used), 0)

    def _checked(self, text: str) -> str:
        if faults := self._rules.validate(text).errors:
            first = faults[0]
            raise ProblemError(
                HTTPStatus.UNPROCESSABLE_ENTITY,
                f"It was not tried. Line {first.line}, column {first.column}: {first.message}",
                errors=[fault.model_dump() for fault in faults],
            )
        return text

    def _standing(self, rule: Anatomy, deployed: Kinship) -> Remark | None:
        sid, ruleset = rule.identity[1], deployed.ruleset.number
        stored, running = self._stored(*rule.identity), deployed.find(rule.identity)
        if stored and stored.state is not RuleState.ENABLED:
            message = f"Rule {sid} is off, so it alerts nowhere. {stored.why.rstrip('.')}."
            return Remark(code="off", message=message)
        if running is None:
            return Remark(code="not_deployed", message=f"Rule {sid} is not deployed.")
        message = f"Ruleset {ruleset} has another text for rule {sid}. This one was tried."
        return None if running.text == rule.text else Remark(code="differs", message=message)

    def _stored(self, gid: int, sid: int) -> RuleDetail | None:
        try:
            return self._search.get(gid, sid)
        except ProblemError:
            return None
