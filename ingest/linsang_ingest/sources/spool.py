"""EVE records from a live engine's spool: a folder of segments, of which only the newest grows."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from threading import Event
from typing import IO

from linsang_ingest.sources import Batch

FORMAT = 1

_SEGMENT = re.compile(r"[0-9a-f]{16}\.ndjson")


class SpoolError(Exception):
    """The spool cannot be read. The message says why, for the user."""


class SpoolSource:
    """The spool's one reader. It deletes a segment once it is asked for the batch after its last.

    A position is a segment's name, a checksum of its first line, and a byte offset. Any other
    segment is read from its start, even one of that name in a spool that was made anew, so a wrong
    position can only repeat events, which a store leaves out.
    """

    name = "spool"

    def __init__(
        self, folder: Path, stop: Event, pause: float = 0.5, batch_size: int = 16 << 20
    ) -> None:
        """`pause` is the wait at the spool's end, which gathers events into fewer commits."""
        self._folder = folder
        self._stop = stop
        self._pause = pause
        self._batch_size = batch_size

    def batches(self, position: str | None) -> Iterator[Batch]:
        while not self._stop.is_set():
            if not (segments := self._segments()):
                self._stop.wait(self._pause)
                continue
            # Known before the reading, or the last lines of a segment could be missed.
            finished = len(segments) > 1
            with segments[0].open("rb") as file:
                mark = f"{segments[0].stem}-{zlib.crc32(file.readline()):08x}"
                known, _, offset = (position or "").partition(":")
                file.seek(int(offset) if known == mark else 0)
                while (batch := self._read(file, mark, finished)) and not self._stop.is_set():
                    yield batch
                    position = batch.position
                    if not finished and sum(map(len, batch.lines)) < self._batch_size // 2:
                        break
            if not finished:
                self._stop.wait(self._pause)
            elif batch is None:
                segments[0].unlink()

    def _segments(self) -> list[Path]:
        segments = sorted(path for path in self._folder.iterdir() if _SEGMENT.fullmatch(path.name))
        if segments and (found := (self._folder / "FORMAT").read_text().strip()) != str(FORMAT):
            raise SpoolError(
                f"The spool has format {found[:20]}, and this Linsang reads {FORMAT}. "
                "Upgrade Linsang."
            )
        return segments

    def _read(self, file: IO[bytes], mark: str, finished: bool) -> Batch | None:
        offset = file.tell()
        chunk = file.readlines(self._batch_size)
        # In a finished segment, a line without its end is what a killed engine left. It is passed
        # on, to be counted as rejected.
        if not finished:
            whole = next((n for n, line in enumerate(chunk) if line[-1:] != b"\n"), len(chunk))
            del chunk[whole:]
        if not chunk:
            return None
        lines, offsets = [], []
        for line in chunk:
            if record := line.rstrip():
                lines.append(record)
                offsets.append(offset)
            offset += len(line)
        file.seek(offset)
        identities = [f"{self.name}-{mark}-{each}" for each in offsets]
        return Batch(self.name, lines, offsets, f"{mark}:{offset}", identities)
