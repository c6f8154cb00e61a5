"""EVE records from a file."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from linsang_ingest.sources import Batch


class FileSource:
    """A finished file of JSON lines. Its positions are byte offsets."""

    def __init__(self, name: str, path: Path, batch_size: int = 32 << 20) -> None:
        self.name = name
        self._path = path
        self._batch_size = batch_size

    def batches(self, position: str | None) -> Iterator[Batch]:
        offset = int(position or 0)
        with self._path.open("rb") as file:
            if offset == 0 and file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
                offset = file.tell()
            file.seek(offset)
            while chunk := file.readlines(self._batch_size):
                lines, offsets = [], []
                for line in chunk:
                    if record := line.rstrip():
                        lines.append(record)
                        offsets.append(offset)
                    offset += len(line)
                yield Batch(self.name, lines, offsets, str(offset))

    def fraction(self, position: str) -> float:
        """How much of the file lies before `position`."""
        return int(position) / self._path.stat().st_size
