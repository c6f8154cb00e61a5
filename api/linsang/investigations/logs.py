"""An EVE log as a source, however it was saved, in bounded memory."""

import codecs
import io
from collections.abc import Iterator
from functools import partial

from linsang.investigations import loose_json
from linsang.investigations.formats import DAMAGE, UnusableError, content
from linsang.investigations.unpacking import Input
from linsang_ingest.sources import Batch

_BATCH = 32 << 20
_BATCH_LINES = 200_000
_CHUNK = 1 << 20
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
        continued, loose = False, self._log.format.loose
        tidy = loose_json.on_one_line if loose else _trimmed
        for line in self._lines():
            overlong = not loose and len(line) >= _LONGEST_LINE and not line.endswith(b"\n")
            if not continued and (record := tidy(line)):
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
            try:
                for number, line in enumerate(self._cut(data)):
                    if number % 1024 == 0:
                        self.share = file.tell() / size
                    yield line
            except loose_json.TooLongError:
                raise UnusableError(
                    f"{self._log.name} has a record of more than {_LONGEST_LINE >> 20} MiB. "
                    "Save it with one record on each line, and the others will be read."
                ) from None
            except DAMAGE as error:
                if isinstance(error, OSError) and error.errno:
                    raise
                self.damaged = True
        self.share = 1.0

    def _cut(self, data: io.BufferedIOBase) -> Iterator[bytes]:
        loose = self._log.format.loose
        # Reading on to a line's end would lose what came before damage in a long line.
        read = partial(data.read1, _CHUNK) if loose else partial(data.readline, _LONGEST_LINE)
        parts = iter(read, b"")
        if self._log.format.utf_16:
            text = io.TextIOWrapper(data, "utf-16", "replace", "\n")  # type: ignore[type-var]
            parts = iter(lambda: text.readline(_CHUNK if loose else _LONGEST_LINE).encode(), b"")
        return loose_json.pieces(parts, _LONGEST_LINE) if loose else parts


def _trimmed(line: bytes) -> bytes:
    # Logs that were joined with `cat` have a byte order mark at each seam.
    return line.removeprefix(codecs.BOM_UTF8).rstrip()
