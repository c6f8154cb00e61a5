"""Sorts uploaded files into captures for the engine and EVE logs for the indexer.

Archives are opened into numbered files: a member's name is only ever a label. What is of no use is
passed over with a warning.
"""

import errno
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, cast

from linsang.investigations.formats import DAMAGE, Format, Kind, UnusableError, content, identify
from linsang.uploads import DISK_RESERVE, label

_ENGINE_READS = (None, "gzip", "zstd", "xz")
_DEEPEST = 4
_MOST_MEMBERS = 10_000
_MOST_WARNINGS = 10
_LONGEST_HEADER = 1 << 20
_PIECE = 1 << 16

_ARCHIVE_DAMAGE = (*DAMAGE, tarfile.TarError, zipfile.BadZipFile, NotImplementedError, ValueError)

_Read = Callable[[int], bytes]


@dataclass(frozen=True)
class Input:
    path: Path
    name: str
    format: Format


@dataclass
class Inputs:
    captures: list[Input] = field(default_factory=list)
    logs: list[Input] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class _LimitError(UnusableError):
    """Ends the whole job, as going on would give part of the evidence for all of it."""


def unpack(
    files: Sequence[tuple[Path, str]], folder: Path, limit: int, progress: Callable[[float], None]
) -> Inputs:
    """Writes at most `limit` bytes into `folder`. Raises `UnusableError`. `progress` may raise."""
    unpacker = _Unpacker(folder, limit)

    def report(finished: int, share: float) -> None:
        progress((finished + share) / len(files))

    for number, (path, name) in enumerate(files):
        unpacker.take(path, name, partial(report, number))
    inputs = unpacker.inputs
    if not (inputs.captures or inputs.logs):
        reason = inputs.warnings[0] if inputs.warnings else "The archive is empty."
        raise UnusableError(f"There is no capture or EVE log here. {reason}")
    if (more := len(inputs.warnings) - _MOST_WARNINGS) > 1:
        inputs.warnings[_MOST_WARNINGS:] = [f"{more:,} more files could not be used in full."]
    return inputs


class _Unpacker:
    def __init__(self, folder: Path, limit: int) -> None:
        self.inputs = Inputs()
        self._folder = folder
        self._limit = limit
        self._written = 0
        self._members = 0
        self._numbers = count()

    def take(
        self, path: Path, name: str, progress: Callable[[float], None], depth: int = 0
    ) -> None:
        try:
            found = identify(path)
            if found.kind is Kind.CAPTURE and found.compression in _ENGINE_READS:
                self.inputs.captures.append(Input(path, name, found))
                return
            if found.kind is Kind.EVE:
                self.inputs.logs.append(Input(path, name, found))
                return
            if depth == _DEEPEST:
                raise UnusableError(f"It is packed more than {_DEEPEST} times over.")
            self._open(path, name, found, progress, depth)
        except _LimitError:
            raise
        except UnusableError as error:
            self.inputs.warnings.append(f"{name} was left out. {error}")
        if depth:
            path.unlink()

    def _open(
        self, path: Path, name: str, found: Format, progress: Callable[[float], None], depth: int
    ) -> None:
        size = path.stat().st_size
        with self._surviving_damage(name), path.open("rb") as file:

            def report(_of_a_member: float = 0) -> None:
                progress(file.tell() / size)

            def extract(member: str, read: _Read) -> None:
                self.take(self._write(member, read, report), member, report, depth + 1)

            if found.kind is Kind.ZIP and not found.compression:
                self._open_zip(file, extract)
                return
            with content(file, found.compression) as reader:
                if found.kind is Kind.TAR:
                    self._open_tar(reader.read1, extract, report)
                else:
                    extract(name, reader.read1)

    def _open_zip(self, file: IO[bytes], extract: Callable[[str, _Read], None]) -> None:
        with zipfile.ZipFile(file) as archive:
            for member in sorted(archive.infolist(), key=lambda member: member.header_offset):
                self._count(member.file_size)
                if member.is_dir() or _is_clutter(member.filename):
                    continue
                name = label(member.filename)
                if member.flag_bits & 1:
                    self.inputs.warnings.append(f"{name} needs a password. Unpack it yourself.")
                # With other methods, zipfile puts no bound on what one read expands to.
                elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    self.inputs.warnings.append(
                        f"{name} is zipped by a method other than Deflate. Unpack it yourself."
                    )
                else:
                    with self._surviving_damage(name), archive.open(member) as data:
                        extract(name, data.read)

    def _open_tar(
        self, read: _Read, extract: Callable[[str, _Read], None], report: Callable[[], None]
    ) -> None:
        stream = _Rationed(read, report)
        with tarfile.open(fileobj=cast(IO[bytes], stream), mode="r|") as tar:
            for member in tar:
                self._count(member.size)
                stream.ration = member.size + _LONGEST_HEADER
                wanted = member.isfile() and not _is_clutter(member.name)
                if wanted and (data := tar.extractfile(member)):
                    extract(label(member.name), data.read)
            # tarfile takes a bad header for the end. The true end is two blocks of zeros.
            if tar.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError("no end of archive")

    def _write(self, name: str, read: _Read, report: Callable[[], None]) -> Path:
        path = self._folder / str(next(self._numbers))
        room = shutil.disk_usage(self._folder).free - DISK_RESERVE
        with path.open("wb") as file, self._surviving_damage(name):
            for piece in iter(partial(read, _PIECE), b""):
                self._written += len(piece)
                self._check_size(0)
                if file.tell() + len(piece) > room:
                    raise _LimitError("The server's disk has no room to unpack this.")
                file.write(piece)
                report()
        return path

    def _count(self, size: int) -> None:
        self._members += 1
        if self._members > _MOST_MEMBERS:
            raise _LimitError(f"The archive holds more than {_MOST_MEMBERS:,} files.")
        self._check_size(size)

    def _check_size(self, coming: int) -> None:
        if self._written + coming > self._limit:
            raise _LimitError(f"This unpacks to more than {self._limit:,} bytes (--max-upload).")

    @contextmanager
    def _surviving_damage(self, name: str) -> Iterator[None]:
        try:
            yield
        except _ARCHIVE_DAMAGE as error:
            # A zip's offset that lies before the file's start is an invalid argument to `seek`.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise
            self.inputs.warnings.append(
                f"{name} is damaged or cut short, and was read up to there."
            )


class _Rationed:
    """A stream for tarfile, which would hold a header of any announced length in memory."""

    def __init__(self, read: _Read, report: Callable[[], None]) -> None:
        self.ration = _LONGEST_HEADER
        self._read = read
        self._report = report

    def read(self, size: int) -> bytes:
        if self.ration < 0:
            raise tarfile.ReadError("a header is too long")
        self._report()
        data = self._read(size)
        self.ration -= len(data)
        return data


def _is_clutter(member: str) -> bool:
    """What macOS adds to an archive."""
    name = member.rpartition("/")[2]
    return name.startswith("._") or name == ".DS_Store"
