"""Local rules: checking, adding and deleting them. They take the place of any with their sids."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus

from linsang.problems import ProblemError
from linsang.rules.archives import ArchiveError, rule_files
from linsang.rules.outline import Key, outline
from linsang.rules.rulesets import Rulesets
from linsang.rules.rulesets.state import LOCAL, LOCAL_FILE
from linsang.rules.schemas import (
    RuleChanges,
    RuleDetail,
    RuleFault,
    RuleFix,
    RuleOrigin,
    RuleValidation,
    RuleWarning,
)
from linsang.rules.search import RuleSearch
from linsang.rules.text import Draft, Submission, decode
from linsang.uploads import Upload
from linsang.wording import counted


@dataclass
class _Verdict:
    """Each draft is accepted, has one fault, or repeats an earlier draft word for word."""

    accepted: dict[Key, Draft] = field(default_factory=dict)
    faults: list[RuleFault] = field(default_factory=list)
    warnings: list[RuleWarning] = field(default_factory=list)


class Rules:
    def __init__(self, rulesets: Rulesets, search: RuleSearch) -> None:
        self._rulesets = rulesets
        self._search = search

    def get(self, gid: int, sid: int) -> RuleDetail:
        """The rule that holds this gid and sid, whether or not it runs."""
        return self._search.get(gid, sid)

    def validate(self, text: str) -> RuleValidation:
        submission = Submission()
        submission.read(text)
        if not submission.drafts:
            fault = RuleFault(file=None, line=1, column=1, message=_no_rules(submission))
            return RuleValidation(valid=False, errors=[fault], warnings=[])
        verdict = self._check(submission.drafts)
        errors = _in_order(verdict.faults)
        return RuleValidation(valid=not errors, errors=errors, warnings=verdict.warnings)

    def add_text(self, text: str, author: str, *, all_or_nothing: bool) -> RuleChanges:
        submission = Submission()
        submission.read(text)
        return self._add(submission, author, all_or_nothing=all_or_nothing)

    def add_upload(self, upload: Upload, author: str) -> RuleChanges:
        submission = Submission()
        try:
            for name, data in rule_files(upload.path, upload.name).items():
                submission.read(decode(data), name)
        except ArchiveError as error:
            raise ProblemError(HTTPStatus.UNPROCESSABLE_ENTITY, str(error), errors=[]) from error
        return self._add(submission, author, all_or_nothing=False)

    def delete(self, gid: int, sid: int, author: str) -> None:
        with self._rulesets.change(author) as change:
            local = change.before.originals(LOCAL)
            if local.pop((gid, sid), None) is None:
                rule = self.get(gid, sid)
                kind = "starter" if rule.origin is RuleOrigin.STARTER else "feed's"
                raise ProblemError(
                    HTTPStatus.CONFLICT,
                    f"A {kind} rule cannot be deleted. Disable it, or add a local rule with its "
                    "sid.",
                )
            change.set_files(LOCAL, _files({key: rule.text for key, rule in local.items()}))
            change.deploy(f"Deleted local rule {sid}")

    def _add(self, submission: Submission, author: str, *, all_or_nothing: bool) -> RuleChanges:
        if not submission.drafts:
            raise ProblemError(HTTPStatus.UNPROCESSABLE_ENTITY, _no_rules(submission), errors=[])
        verdict = self._check(submission.drafts)
        faults = verdict.faults
        repeats = len(submission.drafts) - len(verdict.accepted) - len(faults)

        with self._rulesets.change(author) as change:
            local = change.before.originals(LOCAL)
            changed: dict[Key, str] = {}
            unchanged = 0
            for key, draft in verdict.accepted.items():
                stored = local.get(key)
                if stored and draft.text == stored.text:
                    unchanged += 1
                elif stored and draft.rev < stored.rev:
                    message = (
                        f"sid {stored.sid} is stored with rev {stored.rev}, which is newer; "
                        "raise this rev, or delete that rule first"
                    )
                    faults.append(draft.fault_at("rev", message))
                else:
                    changed[key] = draft.text
            if faults and (all_or_nothing or not (changed or unchanged)):
                raise _refusal(_in_order(faults))
            replaced = len(changed.keys() & (change.before.rules.keys() | local.keys()))
            texts = {key: rule.text for key, rule in local.items()} | changed
            change.set_files(LOCAL, _files(texts))
            deployment = change.deploy(_summary(list(changed), replaced))

        return RuleChanges(
            added=len(changed) - replaced,
            replaced=replaced,
            unchanged=unchanged + repeats,
            commented=len(submission.commented),
            errors=_in_order(faults),
            ruleset=deployment.ruleset.number,
        )

    def _check(self, drafts: Sequence[Draft]) -> _Verdict:
        verdict = _Verdict()
        distinct: dict[str, Draft] = {}
        for draft in drafts:
            if fault := draft.encoding_fault():
                verdict.faults.append(fault)
            elif draft.text.endswith("\\"):
                verdict.faults.append(draft.fault(len(draft.text), "a rule must end with )"))
            else:
                distinct.setdefault(draft.text, draft)
        lines = dict(enumerate(distinct.values(), 1))
        errors, warnings = self._rulesets.check_drafts(list(distinct))
        refused = {error.line: error for error in reversed(errors)}

        for warning in warnings:
            if warning.line not in refused:
                place = lines[warning.line].fault(warning.column, warning.message)
                verdict.warnings.append(RuleWarning(**place.model_dump(), code=warning.code))
        for line, draft in lines.items():
            if error := refused.get(line):
                fix = RuleFix(length=error.fix.length, text=error.fix.text) if error.fix else None
                verdict.faults.append(draft.fault(error.column, error.message, fix))
            elif (rule := outline(draft.text)) is None:
                verdict.faults.append(draft.fault_at("sid", "a rule needs a sid, in digits"))
            elif (rival := verdict.accepted.setdefault(rule.key, draft)) is not draft:
                winner, loser = (draft, rival) if draft.rev > rival.rev else (rival, draft)
                verdict.accepted[rule.key] = winner
                message = (
                    f"sid {rule.sid} is also at {winner.place}, with rev {winner.rev}; "
                    "that rule is used"
                )
                verdict.faults.append(loser.fault_at("sid", message))
        return verdict


def _files(rules: dict[Key, str]) -> dict[str, bytes]:
    """In parts by sid, so that a change to one of very many has only its part read again."""
    parts: dict[int, list[str]] = {}
    for (_, sid), text in rules.items():
        parts.setdefault(sid // 2048 % 64, []).append(text)
    return {
        f"{number}/{LOCAL_FILE}": "\n".join([*parts[number], ""]).encode()
        for number in sorted(parts)
    }


def _summary(keys: list[Key], replaced: int) -> str:
    verb = "Added" if not replaced else "Changed" if replaced == len(keys) else "Added or changed"
    if len(keys) == 1:
        return f"{verb} local rule {keys[0][1]}"
    return f"{verb} {counted(len(keys), 'local rule')}"


def _in_order(faults: Iterable[RuleFault]) -> list[RuleFault]:
    return sorted(faults, key=lambda fault: (fault.file or "", fault.line))


def _no_rules(submission: Submission) -> str:
    if submission.commented:
        return "Every rule here is commented out. Remove the # before those that you want."
    return "There is no rule here."


def _refusal(faults: Sequence[RuleFault]) -> ProblemError:
    first = faults[0]
    return ProblemError(
        HTTPStatus.UNPROCESSABLE_ENTITY,
        f"No rule was stored. Line {first.line}, column {first.column}: {first.message}",
        errors=[fault.model_dump() for fault in faults],
    )
