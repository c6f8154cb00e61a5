import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile

import pytest

from linsang.investigations.formats import UnusableError, zstd
from linsang.investigations.logs import LogSource
from linsang.investigations.unpacking import unpack

CAPTURE = bytes.fromhex("d4c3b2a1") + random.Random(1).randbytes(300_000)
RECORD = '{"event_type":"dns","name":"café\u2028"}'


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def tarred(members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        link = tarfile.TarInfo("link.pcap")
        link.type, link.linkname = tarfile.SYMTYPE, "../upload"
        archive.addfile(link)
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


@pytest.fixture
def opened(tmp_path):
    def opened(data, limit=1 << 30):
        (tmp_path / "upload").write_bytes(data)
        (tmp_path / "out").mkdir()
        return unpack([(tmp_path / "upload", "upload")], tmp_path / "out", limit, lambda _: None)

    return opened


@pytest.mark.parametrize("wrap", [bytes, gzip.compress, zstd.compress, lzma.compress, bz2.compress])
@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_gives_its_captures_and_names_the_rest(opened, tmp_path, pack, wrap):
    members = {
        "../../é: 1.txt": CAPTURE,
        "/deep/inner.zip": zipped({"two": bz2.compress(CAPTURE)}),
        "__MACOSX/._one": b"\0\5\x16\7",
        "README": b"Dear analyst",
    }
    inputs = opened(wrap(pack(members)))
    found = [(capture.name, capture.path.read_bytes()) for capture in inputs.captures]
    assert found == [("é: 1.txt", CAPTURE), ("two", CAPTURE)]
    [warning] = inputs.warnings
    assert warning.startswith("README was left out")
    assert set((tmp_path / "out").iterdir()) == {capture.path for capture in inputs.captures}


def test_an_archive_that_is_cut_short_is_used_up_to_there(opened):
    inputs = opened(gzip.compress(tarred({"one": CAPTURE, "two": CAPTURE}))[:-100_000])
    one, two = (capture.path.read_bytes() for capture in inputs.captures)
    assert one == CAPTURE
    assert CAPTURE.startswith(two)
    assert "cut short" in inputs.warnings[0]


def with_password(archive):
    flags = archive.index(b"PK\1\2") + 8
    return archive[:flags] + b"\1" + archive[flags + 1 :]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (lambda: zipped({}), "empty"),
        (lambda: zipped({"one": CAPTURE})[:-30], "cut short"),
        (lambda: with_password(zipped({"one": CAPTURE})), "needs a password"),
        (lambda: zipped({"one": CAPTURE, "bomb": bytes(2_000_000)}), "--max-upload"),
        (lambda: zipped({"one": CAPTURE}, zipfile.ZIP_BZIP2), "other than Deflate"),
        (lambda: tarred({"x" * 2_000_000: CAPTURE}), "damaged"),
        (lambda: bz2.compress(CAPTURE + bytes(2_000_000)), "--max-upload"),
        (lambda: zipped({f"{number}/": b"" for number in range(10_001)}), "10,000 files"),
        (lambda: zipped({"a": zipped({"b": zipped({"c": zipped({"d": zipped({})})})})}), "4 times"),
    ],
)
def test_what_cannot_be_unpacked_says_why(opened, data, words):
    with pytest.raises(UnusableError, match=words):
        opened(data(), limit=1_000_000)


@pytest.mark.parametrize("wrap", [bytes, gzip.compress, zstd.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text", [f"{RECORD}\n\n{RECORD}", f"[{RECORD}, {RECORD}]", f"{{\n  {RECORD[1:-1]}\n}}\n" * 2]
)
def test_a_log_is_the_same_however_it_was_saved(opened, wrap, encoding, newline, text):
    [log] = opened(wrap(text.replace("\n", newline).encode(encoding))).logs
    [batch] = LogSource("log", log, 1000).batches(None)
    assert batch.lines == [RECORD.encode()] * 2


def test_an_endless_line_is_not_held_and_the_next_is_read(opened):
    record = RECORD.encode()
    [log] = opened(b"\n".join([record, b"x" * 40_000_000, record])).logs
    lines = [line for batch in LogSource("log", log, 1 << 30).batches(None) for line in batch.lines]
    assert lines == [record, b"x" * 1024, record]
    with pytest.raises(UnusableError, match="--max-upload"):
        list(LogSource("log", log, 1000).batches(None))


def test_an_endless_record_in_an_array_is_refused(opened):
    [log] = opened(gzip.compress(f'[{RECORD}, {{"a": "'.encode() + b"x" * 40_000_000)).logs
    with pytest.raises(UnusableError, match="more than 16 MiB"):
        list(LogSource("log", log, 1 << 30).batches(None))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_any_damaged_archive_is_used_or_refused_and_never_a_crash(tmp_path, pack):
    archive, chance = pack({"one": CAPTURE[:50], "two": CAPTURE[:50]})[:3584], random.Random(1)
    outcomes = set()
    for _ in range(400):
        damaged = bytearray(archive)
        damaged[chance.randrange(len(archive))] = chance.randrange(256)
        (tmp_path / "upload").write_bytes(damaged)
        try:
            inputs = unpack([(tmp_path / "upload", "upload")], tmp_path, 1 << 20, lambda _: None)
            outcomes.add(len(inputs.captures))
            assert len(inputs.captures) == 2 or inputs.warnings or pack is zipped
        except UnusableError:
            outcomes.add(0)
    assert outcomes == {0, 1, 2}
