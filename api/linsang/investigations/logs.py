"""An EVE log as a source, however it was saved, in bounded memory."""

import codecs
import io
from collections.abc import Iterator

from linsang.investigations.formats import DAMAGE, UnusableError, content
from linsang.investigations.unpacking import Input
from linsang_ingest.sources import Batch

_BATCH = 32 << 20
_BATCH_LINES = 200_000
_LONGEST_LINE = 16 << 20
_KEPT_OF_A_LONGER_ONE = 1024


class LogSource:
    """Read once, from its start. Its positions are offsets in the text."""

    def __init__(self, name: str, log: Input, limit: int) -> None:
        self.name = name
        self.share = 0.0
        """How much of the file has been read."""
        self.damaged = False
        self._log = log
        self._limit = limit

    def batches(self, position: str | None) -> Iterator[Batch]:
        lines: list[bytes] = []
        offsets: list[int] = []
        start = offset = 0
        continued = False
        for line in self._lines():
            overlong = len(line) >= _LONGEST_LINE and not line.endswith(b"\n")
            # Logs that were joined with `cat` have a byte order mark at each seam.
            if not continued and (record := line.removeprefix(codecs.BOM_UTF8).rstrip()):
                lines.append(record[:_KEPT_OF_A_LONGER_ONE] if overlong else record)
                offsets.append(offset)
            continued = overlong
            offset += len(line)
            if offset > self._limit:
                raise UnusableError(
                    f"{self._log.name} unpacks to more than {self._limit:,} bytes (--max-upload)."
                )
            if offset - start >= _BATCH or len(lines) >= _BATCH_LINES:
                yield Batch(self.name, lines, offsets, str(offset))
                lines, offsets, start = [], [], offset
        yield Batch(self.name, lines, offsets, str(offset))

    def _lines(self) -> Iterator[bytes]:
        size = self._log.path.stat().st_size
        with self._log.path.open("rb") as file, content(file, self._log.format.compression) as data:
            lines = iter(lambda: data.readline(_LONGEST_LINE), b"")
            if self._log.format.utf_16:
                text = io.TextIOWrapper(data, "utf-16", "replace", "\n")  # type: ignore[type-var]
                lines = iter(lambda: text.readline(_LONGEST_LINE).encode(), b"")
            try:
                for number, line in enumerate(lines):
                    if number % 1024 == 0:
                        self.share = file.tell() / size
                    yield line
            except DAMAGE as error:
                if isinstance(error, OSError) and error.errno:
                    raise
                self.damaged = True
        self.share = 1.0
