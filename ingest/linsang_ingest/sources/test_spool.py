from threading import Event

import pytest

from linsang_ingest.sources.spool import SpoolError, SpoolSource


class StopWhenIdle(Event):
    def wait(self, timeout=None):
        self.set()


@pytest.fixture
def spool(tmp_path):
    (tmp_path / "FORMAT").write_text("1\n")
    return tmp_path


def append(spool, number, text):
    with (spool / f"{number:016x}.ndjson").open("ab") as segment:
        segment.write(text)


def batches(spool, position=None, **options):
    return SpoolSource(spool, StopWhenIdle(), **options).batches(position)


def read(spool, position=None, **options):
    found = list(batches(spool, position, **options))
    return [line for batch in found for line in batch.lines], found[
        -1
    ].position if found else position


def test_a_line_that_is_still_being_written_waits_for_its_end(spool):
    append(spool, 1, b"one\ntw")
    lines, position = read(spool)
    assert lines == [b"one"]
    append(spool, 1, b"o\n")
    assert read(spool, position)[0] == [b"two"]


def test_a_segment_goes_only_once_it_is_stored_and_is_not_the_newest(spool):
    append(spool, 1, b"one\n")
    append(spool, 2, b"two\n")
    (spool / "ledger").touch()
    stored = next(batches(spool, batch_size=1))
    assert len(list(spool.glob("*.ndjson"))) == 2
    assert read(spool, stored.position, batch_size=1)[0] == [b"two"]
    assert {path.name for path in spool.iterdir()} == {"FORMAT", "ledger", f"{2:016x}.ndjson"}


def test_what_is_added_just_before_a_segment_ends_is_not_missed(spool):
    append(spool, 1, b"one\n")
    following = SpoolSource(spool, Event(), pause=0).batches(None)
    next(following)
    append(spool, 1, b"two\ntorn")
    append(spool, 2, b"three\n")
    assert next(following).lines == [b"two", b"torn", b"three"]


def test_a_stop_in_the_middle_of_a_segment_keeps_it(spool):
    append(spool, 1, b"one\ntwo\nthree\n")
    append(spool, 2, b"")
    stop = Event()
    for batch in SpoolSource(spool, stop, batch_size=1).batches(None):
        stop.set()
        position = batch.position
    assert read(spool, position, batch_size=1)[0] == [b"two", b"three"]


def test_the_position_in_a_spool_that_was_deleted_skips_nothing_of_the_next(spool):
    append(spool, 1, b"old\n")
    _, position = read(spool)
    (spool / f"{1:016x}.ndjson").write_bytes(b"new\nnewer\n")
    assert read(spool, position)[0] == [b"new", b"newer"]


def test_a_newer_format_is_refused(spool):
    (spool / "FORMAT").write_text("2\n")
    append(spool, 1, b"one\n")
    with pytest.raises(SpoolError, match="has format 2"):
        read(spool)
