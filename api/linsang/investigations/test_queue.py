import errno
import time
from contextlib import closing

import pytest

from linsang.database import Database
from linsang.investigations.analysis import Findings
from linsang.investigations.models import InvestigationRow
from linsang.investigations.queue import MAX_ATTEMPTS, UNFINISHED, JobQueue
from linsang_ingest.engine import CancelledError

FINDINGS = Findings(counts={"flow": 1})


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "db")) as database:
        yield database


def add(database, id, state="queued", attempts=0):
    described = {"name": id, "size": 0, "sha256": "", "created_by": "test"}
    with database.write() as db:
        db.add(InvestigationRow(id=id, state=state, attempts=attempts, **described))


def rows(database):
    with database.read() as db:
        return {row.id: row for row in db.query(InvestigationRow)}


def run_until(database, analyse, reached=lambda state: state not in UNFINISHED):
    queue = JobQueue(database, analyse)
    queue.start()
    try:
        deadline = time.monotonic() + 60
        while not all(reached(row.state) for row in rows(database).values()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
    finally:
        queue.stop()
    return rows(database)


def test_a_job_that_goes_wrong_fails_alone_and_the_rest_run_in_order(database):
    faults = {"bug": KeyError("oops"), "full": OSError(errno.ENOSPC, "No space left on device")}
    begun = []

    def analyse(job, *_):
        begun.append(job.id)
        if job.id in faults:
            raise faults[job.id]
        return FINDINGS

    add(database, "interrupted", "indexing", attempts=1)
    for id in ("bug", "full", "good"):
        add(database, id)
    after = run_until(database, analyse)

    assert begun == ["interrupted", "bug", "full", "good"]
    assert [after[id].state for id in begun] == ["done", "failed", "failed", "done"]
    assert "No space left" in after["full"].error


def test_a_job_that_keeps_taking_the_server_down_is_given_up(database):
    add(database, "fatal", "analysing", attempts=MAX_ATTEMPTS)
    job = run_until(database, lambda *_: FINDINGS)["fatal"]
    assert job.state == "failed"
    assert "server died" in job.error


def test_a_clean_stop_puts_the_job_back_and_does_not_count_against_it(database):
    def analyse(_, stop, progress):
        stop.wait()
        raise CancelledError

    add(database, "slow")
    job = run_until(database, analyse, lambda state: state == "analysing")["slow"]
    assert (job.state, job.attempts) == ("queued", 0)
