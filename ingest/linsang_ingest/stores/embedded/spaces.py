"""Which segment files make up a space, and which of them an event belongs in."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Protocol

from linsang_ingest import times


@dataclass(frozen=True)
class Period:
    """A segment file and the times that it holds, ends included."""

    path: Path
    start: int
    end: int

    @property
    def size(self) -> int:
        """On the disk, with its write-ahead log."""
        total = 0
        for path in (self.path, self.path.with_name(f"{self.path.name}.wal")):
            with suppress(FileNotFoundError):
                total += path.stat().st_size
        return total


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
    """Live data: a segment for each hour, or several, so that data is freed by deleting a file.

    A file is named for its start and the seconds left of its hour: `20240501T130000Z-3600.duckdb`.
    It ends early where another starts. That is always after its last event, so an event's time
    leads to the same file for as long as that file exists.
    """

    _HOUR = 3600 * times.SECOND

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def periods(self) -> Sequence[Period]:
        return _ended(self._named(""))

    def period_of(self, time: int) -> Period:
        hour = self.rest_of_hour(time - time % self._HOUR)
        periods = self._named(f"{times.to_datetime(time):%Y%m%dT%H}")
        if not periods or time < periods[0].start:
            periods.insert(0, hour)
        return next(period for period in _ended(periods) if time <= period.end)

    def period_at(self, path: Path) -> Period:
        return self.period_of(_read(path).start)

    def rest_of_hour(self, start: int) -> Period:
        """`start` is a whole second."""
        seconds = (self._HOUR - start % self._HOUR) // times.SECOND
        return _read(self._folder / f"{times.to_datetime(start):%Y%m%dT%H%M%SZ}-{seconds}.duckdb")

    def _named(self, prefix: str) -> list[Period]:
        return [_read(path) for path in sorted(self._folder.glob(f"{prefix}*Z-*.duckdb"))]


def _read(path: Path) -> Period:
    stamp, seconds = path.stem.split("-")
    start = times.from_datetime(datetime.fromisoformat(stamp))
    return Period(path, start, start + int(seconds) * times.SECOND - 1)


def _ended(periods: list[Period]) -> list[Period]:
    ended = [replace(one, end=min(one.end, after.start - 1)) for one, after in pairwise(periods)]
    return ended + periods[-1:]
