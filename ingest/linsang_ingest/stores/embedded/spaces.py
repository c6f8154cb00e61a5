"""Which segment files make up a space, and which of them an event belongs in."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol

from linsang_ingest import times


@dataclass(frozen=True)
class Period:
    """A segment file and the times that it holds, ends included."""

    path: Path
    start: int
    end: int


class Space(Protocol):
    def periods(self) -> Sequence[Period]:
        """Oldest first. They do not overlap."""

    def period_of(self, time: int) -> Period: ...


class OneFile:
    """An investigation: one segment for all times, so that it is replaced by one rename."""

    def __init__(self, path: Path) -> None:
        self._period = Period(path, times.EARLIEST, times.LATEST)

    def periods(self) -> Sequence[Period]:
        return [self._period]

    def period_of(self, time: int) -> Period:
        return self._period


class HourlyFiles:
    """Live data: a segment for each hour, so that old data is freed by deleting a file.

    A file is named for its start and its length in seconds: `20240501T130000Z-3600.duckdb`.
    """

    _SECONDS = 3600

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def periods(self) -> Sequence[Period]:
        return [self._read(path) for path in sorted(self._folder.glob("*Z-*.duckdb"))]

    def period_of(self, time: int) -> Period:
        start = times.to_datetime(time - time % (self._SECONDS * times.SECOND))
        return self._read(self._folder / f"{start:%Y%m%dT%H%M%SZ}-{self._SECONDS}.duckdb")

    @staticmethod
    def _read(path: Path) -> Period:
        stamp, seconds = path.stem.split("-")
        start = times.from_datetime(datetime.fromisoformat(stamp))
        return Period(path, start, start + int(seconds) * times.SECOND - 1)
