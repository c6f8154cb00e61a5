"""The files of all rulesets, each stored once under its SHA-256."""

import hashlib
import sys
from collections.abc import Iterable
from http import HTTPStatus

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from linsang.database import Database
from linsang.problems import ProblemError
from linsang.rules.rulesets.models import ContentRow, ContentUseRow, RulesetRow
from linsang.rules.rulesets.state import Manifest

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

KEPT = 100


class Contents:
    """Reads what is stored, and holds new files until the ruleset that needs them is saved."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._new: dict[str, bytes] = {}

    def add(self, content: bytes) -> str:
        sha256 = hashlib.sha256(content).hexdigest()
        self._new[sha256] = content
        return sha256

    def read(self, sha256: str) -> bytes:
        if sha256 in self._new:
            return self._new[sha256]
        with self._database.read() as db:
            return read(db, sha256)

    def save(self, row: RulesetRow, needed: Iterable[str]) -> None:
        """Stores the ruleset, and forgets the oldest."""
        needed = set(needed)
        with self._database.read() as db:
            missing = needed - set(db.scalars(select(ContentRow.sha256)))
        new = [ContentRow(sha256=each, zstd=zstd.compress(self._new[each])) for each in missing]
        with self._database.write() as db:
            db.add_all([row, *new])
            db.flush()
            db.add_all(ContentUseRow(ruleset=row.number, sha256=each) for each in needed)
            db.flush()
            db.execute(delete(RulesetRow).where(RulesetRow.number <= row.number - KEPT))
            db.execute(
                delete(ContentRow).where(ContentRow.sha256.not_in(select(ContentUseRow.sha256)))
            )


def read(db: Session, sha256: str) -> bytes:
    return zstd.decompress(db.scalars(select(ContentRow.zstd).filter_by(sha256=sha256)).one())


def find(db: Session, number: int) -> tuple[RulesetRow, Manifest]:
    if (row := db.get(RulesetRow, number)) is None:
        raise ProblemError(
            HTTPStatus.NOT_FOUND, f"There is no ruleset {number}. The last {KEPT} are kept."
        )
    return row, Manifest.read(read(db, row.manifest))
