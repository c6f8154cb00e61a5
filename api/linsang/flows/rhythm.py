"""How regular a series of calls is. Times are in any one unit.

A beacon sleeps for a period, give or take some jitter, and now and then a call is missed or not
captured. So an interval is held against the nearest small multiple of the period. Traffic that
people cause has intervals of every length, and fits no period.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

FEWEST_CALLS = 6
SLICES = 24
"""Persistence is counted in this many equal parts of the time."""

_MOST_BEATS = 4
_WORST_ERROR = 0.5
# About the mean error of calls that come at random (a Poisson process), which is to score nothing.
_CHANCE_ERROR = 0.33
# A few intervals can agree by luck, so every series is taken to have this many random ones more.
_DOUBT = 2


@dataclass(frozen=True)
class Rhythm:
    period: float
    jitter: float
    missed: int
    timing: float
    sizes: float
    persistence: float

    @property
    def score(self) -> int:
        """Timing is a factor, as much ordinary traffic is steady in size and lasts all day."""
        return round(100 * self.timing * (0.6 + 0.2 * self.sizes + 0.2 * self.persistence))


def judge(times: Sequence[float], sizes: Sequence[int], slices: int, span: float) -> Rhythm:
    """`times` rise strictly. The caller was seen in `slices` of the `SLICES` parts of `span`."""
    intervals = sorted(later - earlier for earlier, later in pairwise(times))
    # Where many calls are missed, the median interval is a multiple of the period.
    guesses = {_refine(intervals, intervals[len(intervals) // part]) for part in (2, 4)}
    error, period = min((sum(_errors(intervals, guess)), guess) for guess in guesses)
    mean_error = (error + _DOUBT * _CHANCE_ERROR) / (len(intervals) + _DOUBT)
    usual = median(sizes)
    spread = sum(min(abs(size - usual) / max(usual, 1), 1) for size in sizes) / len(sizes)
    return Rhythm(
        period=period,
        jitter=median(_errors(intervals, period)),
        missed=sum(max(_beats(interval, period) - 1, 0) for interval in intervals),
        timing=max(1 - mean_error / _CHANCE_ERROR, 0),
        sizes=max(1 - 2 * spread, 0),
        persistence=min(slices / max(min(SLICES, span / period), 1), 1),
    )


def _beats(interval: float, period: float) -> int:
    """The periods that the interval stands for; 0 if it is too short or too long for any."""
    beats = round(interval / period)
    return beats if beats <= _MOST_BEATS else 0


def _refine(intervals: Sequence[float], guess: float) -> float:
    return median(each / beats for each in intervals if (beats := _beats(each, guess)))


def _errors(intervals: Sequence[float], period: float) -> list[float]:
    return [
        abs(each / period - beats) if (beats := _beats(each, period)) else _WORST_ERROR
        for each in intervals
    ]
