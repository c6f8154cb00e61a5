import logging
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path

from sqlalchemy import delete, func, select, tuple_
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Session

from linsang.data_folder import DataFolder
from linsang.database import Database, now
from linsang.paging import read_cursor, write_cursor
from linsang.problems import ProblemError
from linsang.rules.archives import ArchiveError, rule_files
from linsang.rules.models import RuleRow
from linsang.rules.rulesets import Rulesets, rule_texts
from linsang.rules.schemas import (
    Rule,
    RuleChanges,
    RuleFault,
    RuleOrigin,
    RulePage,
    RuleValidation,
)
from linsang.rules.text import Draft, Identity, Submission, decode
from linsang.uploads import Upload
from linsang_ingest.engine import Engine
from linsang_ingest.engine.ruleset import Ruleset

_log = logging.getLogger(__name__)


class Rules:
    """The rules in use: the starter set, and local rules, which take precedence over it."""

    def __init__(
        self,
        database: Database,
        folder: DataFolder,
        engine: Engine,
        starter_rules: Path,
        rulesets: Rulesets,
    ) -> None:
        self._database = database
        self._folder = folder
        self._engine = engine
        self._rulesets = rulesets
        self._stop = threading.Event()
        starter = Submission()
        starter.read(decode(starter_rules.read_bytes()))
        self._starter = {draft.identity: draft for draft in starter.drafts if draft.identity}
        with rulesets.change() as db:
            self._restore_starter(db)

    def stop(self) -> None:
        """Ends the checks that are under way."""
        self._stop.set()

    def validate(self, text: str) -> RuleValidation:
        submission = Submission()
        submission.read(text)
        if not submission.drafts:
            fault = RuleFault(file=None, line=1, column=1, message=_no_rules(submission))
            return RuleValidation(valid=False, errors=[fault])
        # Drafts are checked at every pause in typing, and would only litter the real cache.
        with self._folder.workspace() as cache:
            _, faults = self._check(replace(self._engine, cache=cache), submission.drafts, [])
        return RuleValidation(valid=not faults, errors=_in_order(faults))

    def add_text(self, text: str, *, all_or_nothing: bool) -> RuleChanges:
        submission = Submission()
        submission.read(text)
        return self._add(submission, all_or_nothing=all_or_nothing)

    def add_upload(self, upload: Upload) -> RuleChanges:
        submission = Submission()
        try:
            for name, data in rule_files(upload.path, upload.name):
                text = decode(data)
                if text.count("\0", 0, 1024) > 1:
                    raise ArchiveError(f"{name} holds binary data, not rules.")
                submission.read(text, name)
        except ArchiveError as error:
            raise ProblemError(HTTPStatus.UNPROCESSABLE_ENTITY, str(error), errors=[]) from error
        return self._add(submission, all_or_nothing=False)

    def page(
        self, query: str, origin: RuleOrigin | None, limit: int, cursor: str | None
    ) -> RulePage:
        matching = [RuleRow.text.contains(word, autoescape=True) for word in query.split()]
        if origin:
            matching.append(RuleRow.origin == origin)
        rows = select(RuleRow).where(*matching).order_by(RuleRow.sid, RuleRow.gid)
        if cursor:
            rows = rows.where(tuple_(RuleRow.sid, RuleRow.gid) > read_cursor(cursor, 2))
        with self._database.read() as db:
            total = db.execute(select(func.count()).select_from(RuleRow).where(*matching))
            found = [Rule.model_validate(row) for row in db.scalars(rows.limit(limit + 1))]
            items = found[:limit]
            more = items and len(found) > limit
            following = write_cursor(items[-1].sid, items[-1].gid) if more else None
            return RulePage(total=total.scalar_one(), items=items, next=following)

    def get(self, gid: int, sid: int) -> Rule:
        with self._database.read() as db:
            return Rule.model_validate(_find(db, gid, sid))

    def delete(self, gid: int, sid: int) -> None:
        with self._rulesets.change() as db:
            row = _find(db, gid, sid)
            if row.origin is not RuleOrigin.LOCAL:
                raise ProblemError(
                    HTTPStatus.CONFLICT,
                    "A starter rule cannot be deleted. A local rule with its sid takes its place.",
                )
            db.delete(row)
            db.flush()
            self._restore_starter(db)

    def export(self, folder: Path) -> list[Path]:
        """Writes the rules in use as they are at this moment, a file for each origin."""
        with self._database.read() as db:
            return [_write(folder / name, rules) for name, rules in rule_texts(db)]

    def _add(self, submission: Submission, *, all_or_nothing: bool) -> RuleChanges:
        if not submission.drafts:
            raise ProblemError(HTTPStatus.UNPROCESSABLE_ENTITY, _no_rules(submission), errors=[])
        # Checked beside the starter rules, a first large import is compiled just as the next
        # analysis will need it.
        taken = {draft.identity for draft in submission.drafts}
        beside = [draft.text for identity, draft in self._starter.items() if identity not in taken]
        accepted, faults = self._check(self._engine, submission.drafts, beside)
        repeats = len(submission.drafts) - len(accepted) - len(faults)

        with self._rulesets.change() as db:
            stored = {
                Identity(gid, sid): (origin, rev, text)
                for gid, sid, origin, rev, text in db.execute(
                    select(RuleRow.gid, RuleRow.sid, RuleRow.origin, RuleRow.rev, RuleRow.text)
                )
            }
            changed: dict[Identity, Draft] = {}
            unchanged = 0
            for identity, draft in accepted.items():
                origin, rev, text = stored.get(identity, (None, 0, ""))
                if origin is RuleOrigin.LOCAL and draft.text == text:
                    unchanged += 1
                elif origin is RuleOrigin.LOCAL and draft.rev < rev:
                    message = (
                        f"sid {identity.sid} is stored with rev {rev}, which is newer; "
                        "raise this rev, or delete that rule first"
                    )
                    faults.append(draft.fault_at("rev", message))
                else:
                    changed[identity] = draft
            if faults and (all_or_nothing or not (changed or unchanged)):
                raise _refusal(_in_order(faults))
            _store(db, changed, RuleOrigin.LOCAL)

        replaced = len(changed.keys() & stored.keys())
        _log.info("Stored %d local rules; refused %d", len(changed), len(faults))
        return RuleChanges(
            added=len(changed) - replaced,
            replaced=replaced,
            unchanged=unchanged + repeats,
            commented=submission.commented,
            errors=_in_order(faults),
        )

    def _check(
        self, engine: Engine, drafts: Sequence[Draft], beside: Sequence[str]
    ) -> tuple[dict[Identity, Draft], list[RuleFault]]:
        """Each draft is accepted, has one fault, or repeats an earlier draft word for word."""
        faults: list[RuleFault] = []
        distinct: dict[str, Draft] = {}
        for draft in drafts:
            if fault := draft.encoding_fault():
                faults.append(fault)
            else:
                distinct.setdefault(draft.text, draft)

        with self._folder.workspace() as folder:
            texts = {"starter.rules": "\n".join(beside), "local.rules": "\n".join(distinct)}
            files = [folder / name for name in texts]
            ruleset = Ruleset(number=0, digest="", address_groups={}, files=texts)
            errors = engine.check(ruleset, folder, self._stop).rule_errors
        refused = {error.line: error for error in reversed(errors) if error.file == files[1]}

        accepted: dict[Identity, Draft] = {}
        for line, draft in enumerate(distinct.values(), 1):
            if error := refused.get(line):
                faults.append(draft.fault(error.column, error.message))
            elif (identity := draft.identity) is None:
                faults.append(draft.fault_at("sid", "a rule needs a sid, in decimal digits"))
            elif (rival := accepted.setdefault(identity, draft)) is not draft:
                winner, loser = (draft, rival) if draft.rev > rival.rev else (rival, draft)
                accepted[identity] = winner
                message = (
                    f"sid {identity.sid} is also at {winner.place}, with rev {winner.rev}; "
                    "that rule is used"
                )
                faults.append(loser.fault_at("sid", message))
        return accepted, faults

    def _restore_starter(self, db: Session) -> None:
        """Makes the starter rows those of this release, but for sids that local rules hold."""
        texts = [draft.text for draft in self._starter.values()]
        db.execute(
            delete(RuleRow).where(RuleRow.origin == RuleOrigin.STARTER, RuleRow.text.not_in(texts))
        )
        sids = [identity.sid for identity in self._starter]
        held = db.execute(select(RuleRow.gid, RuleRow.sid).where(RuleRow.sid.in_(sids)))
        present = {Identity(*row) for row in held}
        missing = {key: draft for key, draft in self._starter.items() if key not in present}
        _store(db, missing, RuleOrigin.STARTER)


def _store(db: Session, drafts: dict[Identity, Draft], origin: RuleOrigin) -> None:
    if not drafts:
        return
    same = {"origin": origin, "created_at": now()}
    rows = [
        identity._asdict() | {"rev": draft.rev, "message": draft.message, "text": draft.text} | same
        for identity, draft in drafts.items()
    ]
    new = insert(RuleRow)
    db.connection().execute(
        new.on_conflict_do_update(["sid", "gid"], set_={key: new.excluded[key] for key in rows[0]}),
        rows,
    )


def _find(db: Session, gid: int, sid: int) -> RuleRow:
    row = db.scalar(select(RuleRow).filter_by(gid=gid, sid=sid))
    if row is None:
        raise ProblemError(HTTPStatus.NOT_FOUND, f"No rule has gid {gid} and sid {sid}.")
    return row


def _write(path: Path, rules: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{rule}\n" for rule in rules)
    return path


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
