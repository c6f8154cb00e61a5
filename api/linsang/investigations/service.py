import hashlib
import os
import secrets
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from linsang.accounts.roles import Caller
from linsang.data_folder import DataFolder
from linsang.database import Database, now
from linsang.investigations.formats import why_no_capture
from linsang.investigations.models import InvestigationRow
from linsang.investigations.queue import UNFINISHED, JobQueue
from linsang.investigations.schemas import Investigation, InvestigationPage, InvestigationState
from linsang.paging import read_cursor, write_cursor
from linsang.problems import ProblemError
from linsang.sample import sample_capture
from linsang.uploads import Upload
from linsang_ingest.stores import Store


class Investigations:
    def __init__(
        self, database: Database, folder: DataFolder, store: Store, queue: JobQueue
    ) -> None:
        self._database = database
        self._folder = folder
        self._store = store
        self._queue = queue

    def create(self, upload: Upload, caller: Caller) -> Investigation:
        """Takes over the uploaded file, if it is a capture."""
        error = why_no_capture(upload.path)
        row = InvestigationRow(
            id=secrets.token_hex(8),
            name=upload.name,
            size=upload.size,
            sha256=upload.sha256,
            created_by=caller.name,
            state=InvestigationState.FAILED if error else InvestigationState.QUEUED,
            error=error,
        )
        with self._database.write() as db:
            db.add(row)
            db.flush()
            if not error:
                self._folder.keep_capture(upload.path, row.id)
        self._queue.wake()
        return Investigation.model_validate(row)

    def create_sample(self, caller: Caller) -> Investigation:
        data = sample_capture()
        with self._folder.workspace() as workspace:
            path = workspace / "sample.pcap"
            with path.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            upload = Upload(path, path.name, len(data), hashlib.sha256(data).hexdigest())
            return self.create(upload, caller)

    def get(self, id: str) -> Investigation:
        with self._database.read() as db:
            return Investigation.model_validate(_find(db, id))

    def page(self, limit: int, cursor: str | None) -> InvestigationPage:
        newest = select(InvestigationRow).order_by(InvestigationRow.number.desc())
        if cursor:
            newest = newest.where(InvestigationRow.number < read_cursor(cursor, 1)[0])
        with self._database.read() as db:
            total = db.execute(select(func.count()).select_from(InvestigationRow)).scalar_one()
            rows = db.scalars(newest.limit(limit + 1)).all()
        return InvestigationPage(
            total=total,
            items=[Investigation.model_validate(row) for row in rows[:limit]],
            next=write_cursor(rows[limit - 1].number) if 0 < limit < len(rows) else None,
        )

    def sizes(self) -> dict[str, int]:
        """The bytes that each investigation's capture and evidence take on the disk."""
        with self._database.read() as db:
            ids = db.scalars(select(InvestigationRow.id)).all()
        return {
            id: _size(self._folder.capture(id)) + _size(self._folder.evidence(id)) for id in ids
        }

    def analyse_again(self, id: str) -> Investigation:
        with self._database.write() as db:
            row = _find(db, id)
            if row.state in UNFINISHED:
                raise ProblemError(
                    HTTPStatus.CONFLICT, "This capture is being analysed already. Wait for that."
                )
            if not self._folder.capture(row.id).exists():
                raise ProblemError(
                    HTTPStatus.CONFLICT, "This investigation has no capture to analyse."
                )
            row.state, row.queued_at, row.error = InvestigationState.QUEUED, now(), None
            row.attempts, row.progress = 0, 0.0
        self._queue.wake()
        return Investigation.model_validate(row)

    def delete(self, id: str) -> None:
        # The row goes last: if this is interrupted, nothing is left that cannot be seen and
        # deleted again.
        with self._queue.holding(self.get(id).id):
            self._store.drop(id)
            self._folder.capture(id).unlink(missing_ok=True)
            with self._database.write() as db:
                db.execute(delete(InvestigationRow).filter_by(id=id))


def _size(path: Path) -> int:
    total = 0
    for file in (path, *path.rglob("*")):
        with suppress(FileNotFoundError):
            total += 0 if file.is_dir() else file.stat().st_size
    return total


def _find(db: Session, id: str) -> InvestigationRow:
    row = db.scalar(select(InvestigationRow).filter_by(id=id))
    if row is None:
        raise ProblemError(HTTPStatus.NOT_FOUND, "There is no such investigation.")
    return row
