from linsang_ingest.sources.files import FileSource


def test_marks_line_ends_and_blank_lines_are_not_records(tmp_path):
    path = tmp_path / "eve.json"
    path.write_bytes(b"\xef\xbb\xbfone\r\n\r\ntwo\nthree")
    [batch] = FileSource("file", path).batches(None)
    assert (batch.lines, batch.offsets) == ([b"one", b"two", b"three"], [3, 10, 14])


def test_reading_goes_on_from_a_position(tmp_path):
    path = tmp_path / "eve.json"
    path.write_bytes(b"one\ntwo\nsix\n")
    source = FileSource("file", path, batch_size=1)
    first, *rest = source.batches(None)
    assert list(source.batches(first.position)) == rest
    assert [batch.lines for batch in rest] == [[b"two"], [b"six"]]
    assert source.fraction(rest[-1].position) == 1
