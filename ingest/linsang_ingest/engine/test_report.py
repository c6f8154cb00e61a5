import pytest

from linsang_ingest.engine import EngineError, Report


def test_unknown_types_and_keys_are_passed_over():
    report = Report()
    report.read(b'{"type": "weather", "message": "fine"}')
    report.read(b'{"type": "progress", "bytes_read": 1, "bytes_total": 4, "mood": "good"}')
    assert report == Report(progress=0.25)


def test_an_empty_capture_has_no_progress_and_no_times():
    report = Report()
    report.read(b'{"type": "progress", "bytes_read": 0, "bytes_total": 0}')
    report.read(b'{"type": "summary", "packets": 0, "first_packet": null, "last_packet": null}')
    assert report == Report(packets=0)


@pytest.mark.parametrize(
    ("line", "words"), [(b'{"type": "hello", "format": 2}', "format 2"), (b"hello", "not JSON")]
)
def test_a_report_that_cannot_be_understood_is_refused(line, words):
    with pytest.raises(EngineError, match=words):
        Report().read(line)
