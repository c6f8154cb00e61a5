import json

import pytest

from linsang.investigations.loose_json import TooLongError, on_one_line, pieces

RECORDS = [
    {"event_type": "http", "http": {"url": '/{a} "b\\', "headers": [{"name": " é "}, {}]}},
    {"event_type": "dns", "flow_id": 2**60 + 1},
    {"event_type": "flow"},
]
LINES = [json.dumps(it, separators=(",", ":"), ensure_ascii=False).encode() for it in RECORDS]
INDENTED = [json.dumps(it, indent=2, ensure_ascii=False).encode() + b"\n" for it in RECORDS]


def found(text, size):
    cut = list(pieces((text[at : at + size] for at in range(0, len(text), size)), 1000))
    assert b"".join(cut) == text
    return [line for line in map(on_one_line, cut) if line]


@pytest.mark.parametrize(
    "text",
    [
        b"".join(INDENTED),
        b"\xef\xbb\xbf" + b"".join(INDENTED).replace(b"\n", b"\r\n"),
        json.dumps(RECORDS, indent="\t", ensure_ascii=False).encode(),
        b"[%b]" % b",".join(LINES),
        b"[\n%b\n]\n" % b",\n".join(LINES),
        b"\r".join(LINES),
    ],
)
def test_each_layout_gives_the_same_lines_wherever_it_is_cut(text):
    for size in range(1, len(text) + 1):
        assert found(text, size) == LINES


def test_a_record_that_is_cut_short_is_shown_and_takes_no_other_with_it():
    for cut in range(1, len(INDENTED[0]) - 2):
        damaged = INDENTED[0][:cut].rstrip(b"\\") + b"\n"
        lines = found(INDENTED[2] + damaged + INDENTED[1] + b"junk", 7)
        assert [lines[0], *lines[2:]] == [LINES[2], LINES[1], b"junk"]


def test_a_record_without_end_is_refused():
    with pytest.raises(TooLongError):
        found(b'[{"a": "' + b"x" * 2000, 100)
