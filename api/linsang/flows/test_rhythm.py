from itertools import accumulate
from random import Random

import pytest

from linsang.flows.rhythm import SLICES, judge

PERIOD = 60


def rhythm_of(times, sizes=None, span=None):
    span = span or times[-1] + 1
    slices = {int(time * SLICES / span) for time in times}
    return judge(times, sizes or [500] * len(times), len(slices), span)


def beacon(random, jitter, missed=0.0, calls=100):
    """It sleeps for the period, give or take the jitter, after each call."""
    sleeps = (PERIOD * random.uniform(1 - jitter, 1 + jitter) for _ in range(calls))
    return [time for time in accumulate(sleeps) if random.random() >= missed]


@pytest.mark.parametrize(
    ("jitter", "missed", "least"),
    [(0, 0, 95), (0.1, 0, 78), (0.1, 0.25, 68), (0.02, 0.5, 65), (0.2, 0.1, 55), (0.33, 0, 38)],
)
def test_a_beacon_is_found_through_jitter_and_missed_calls(jitter, missed, least):
    for seed in range(30):
        found = rhythm_of(beacon(Random(seed), jitter, missed))
        assert found.score >= least
        assert found.period == pytest.approx(PERIOD, rel=0.02 + jitter / 2)


def test_missed_calls_are_counted():
    times = [beat * PERIOD for beat in range(40) if beat not in (7, 20, 21)]
    found = rhythm_of(times)
    assert (found.period, found.missed, found.jitter) == (PERIOD, 3, 0)


@pytest.mark.parametrize(
    "pause",
    [
        lambda random: random.expovariate(1 / PERIOD),
        lambda random: random.lognormvariate(3, 1.5),
        lambda random: random.uniform(1, 5) if random.random() < 0.7 else random.uniform(60, 900),
    ],
    ids=["at random", "reading", "in bursts"],
)
def test_irregular_traffic_scores_low_even_if_its_sizes_are_alike(pause):
    for seed in range(200):
        random = Random(seed)
        assert rhythm_of(list(accumulate(pause(random) for _ in range(100)))).score < 25


def test_a_few_calls_that_agree_count_for_less_than_many():
    few, many = (rhythm_of(beacon(Random(0), 0, calls=calls)) for calls in (6, 100))
    assert few.score < 75 < 95 < many.score


def test_uneven_sizes_and_a_short_life_each_lower_the_score():
    random = Random(0)
    times = beacon(random, 0.05)
    steady = rhythm_of(times).score
    assert rhythm_of(times, [random.randint(100, 50_000) for _ in times]).score < steady - 10
    assert rhythm_of(times, span=12 * times[-1]).score < steady - 10
