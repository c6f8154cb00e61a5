"""Rulesets: numbered snapshots of the rules and their variables, which are what sensors run."""

import gzip
import hashlib
import json
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from linsang.database import Database
from linsang.problems import ProblemError
from linsang.rules.models import ContentRow, RuleRow, RulesetFileRow, RulesetRow
from linsang.rules.schemas import RuleOrigin
from linsang_ingest.agent.messages import RulesetName
from linsang_ingest.engine.ruleset import Ruleset

KEPT = 100


def rule_texts(db: Session) -> Iterator[tuple[str, Iterable[str]]]:
    """The rules in use, as a file for each origin: its name and its lines."""
    for origin in RuleOrigin:
        rules = select(RuleRow.text).filter_by(origin=origin).order_by(RuleRow.id)
        yield f"{origin}.rules", db.scalars(rules)


class Rulesets:
    def __init__(self, database: Database, home_net: str) -> None:
        self._database = database
        self._address_groups = {"HOME_NET": home_net}
        self._lock = threading.Lock()
        self.newest: RulesetName
        """Set by the first `change`."""
        self.listeners: list[Callable[[], None]] = []
        """Called after `newest` has changed."""
        self.gates: list[Callable[[Ruleset], None]] = []
        """Called with each candidate before it is deployed. One refuses with `ProblemError`."""

    @contextmanager
    def change(self) -> Iterator[Session]:
        """A transaction on the rules. If they then differ, it also holds the next ruleset."""
        with self._lock:
            with self._database.write() as db:
                yield db
                row = self._snapshot(db)
            self.newest = RulesetName(number=row.number, digest=row.digest)
        for listener in self.listeners:
            listener()

    def get(self, number: int, sensor: str | None = None) -> Ruleset:
        with self._database.read() as db:
            if (row := db.get(RulesetRow, number)) is None:
                raise ProblemError(HTTPStatus.NOT_FOUND, f"There is no ruleset {number}.")
            files = db.execute(
                select(RulesetFileRow.name, ContentRow.gzip)
                .join(ContentRow)
                .where(RulesetFileRow.ruleset == number)
                .order_by(RulesetFileRow.position)
            )
            return Ruleset(
                number=number,
                digest=row.digest,
                address_groups=row.address_groups,
                files={name: gzip.decompress(content).decode() for name, content in files},
            )

    def _snapshot(self, db: Session) -> RulesetRow:
        files = {
            name: _keep(db, "".join(f"{rule}\n" for rule in rules).encode())
            for name, rules in rule_texts(db)
        }
        digest = hashlib.sha256(json.dumps([self._address_groups, files]).encode()).hexdigest()
        last = db.scalar(select(RulesetRow).order_by(RulesetRow.number.desc()).limit(1))
        if last and last.digest == digest:
            return last
        row = RulesetRow(digest=digest, address_groups=self._address_groups)
        db.add(row)
        db.flush()
        db.add_all(
            RulesetFileRow(ruleset=row.number, position=position, name=name, sha256=sha256)
            for position, (name, sha256) in enumerate(files.items())
        )
        db.execute(delete(RulesetRow).where(RulesetRow.number <= row.number - KEPT))
        db.execute(
            delete(ContentRow).where(ContentRow.sha256.not_in(select(RulesetFileRow.sha256)))
        )
        return row


def _keep(db: Session, content: bytes) -> str:
    sha256 = hashlib.sha256(content).hexdigest()
    if db.scalar(select(ContentRow.sha256).filter_by(sha256=sha256)) is None:
        db.add(ContentRow(sha256=sha256, gzip=gzip.compress(content, 3)))
    return sha256
