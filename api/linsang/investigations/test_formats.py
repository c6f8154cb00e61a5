import bz2
import gzip
import lzma

import pytest

from linsang.investigations.formats import UnusableError, identify, zstd


@pytest.fixture
def verdict(tmp_path):
    def verdict(data):
        (tmp_path / "file").write_bytes(data)
        try:
            identify(tmp_path / "file")
        except UnusableError as error:
            return str(error)
        return None

    return verdict


@pytest.mark.parametrize("wrap", [bytes, gzip.compress, zstd.compress, lzma.compress, bz2.compress])
@pytest.mark.parametrize("magic", ["d4c3b2a1", "a1b2c3d4", "4d3cb2a1", "a1b23c4d", "0a0d0d0a"])
def test_captures_are_let_through(verdict, magic, wrap):
    assert verdict(wrap(bytes.fromhex(magic) + bytes(20))) is None


def test_a_gzipped_capture_that_is_cut_short_is_left_to_the_engine(verdict):
    assert verdict(gzip.compress(bytes.fromhex("d4c3b2a1") + bytes(range(200)))[:60]) is None


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        ("Chère Zoé,\r\n".encode(), "be text"),
        ("notes".encode("utf-16"), "be text"),
        (b'{"timestamp": 1}', "JSON"),
        (b"\n<!DOCTYPE html>", "web page"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "JPEG"),
        (b"7z\xbc\xaf\x27\x1c", "7-Zip archive. Unpack it"),
        (b'[\n  {\n    "type": "alert"', "has an event_type"),
        (
            gzip.compress(b"notes", mtime=0),
            "gzip file holds is not a packet capture: it seems to be text",
        ),
        (b"\x1f\x8b\x08", "damaged"),
        (b"\1\2\3\4\5", "starts with 01 02 03 04"),
    ],
)
def test_other_files_are_refused_for_what_they_seem(verdict, data, words):
    assert words in verdict(data)
