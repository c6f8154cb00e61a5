from datetime import UTC, datetime, timedelta

import pytest

from linsang.sensors.history import INTERVAL_SECONDS, MOST_WORKERS, SAMPLES
from linsang.sensors.standing import LOSS_SECONDS, SILENT_SECONDS, Standing
from linsang_ingest.agent.messages import SensorStatus

START = datetime(2026, 1, 1, tzinfo=UTC)


def status(second=0, engine="running", **members):
    counted_at = START + timedelta(seconds=second)
    return SensorStatus(engine=engine, engine_started=START, counted_at=counted_at, **members)


def state(standing, clock):
    return standing.report(1, clock).state


@pytest.fixture
def standing():
    return Standing("edge", None, None, heard=0)


@pytest.mark.parametrize("engine", ["starting", "running", "down"])
def test_a_sensor_that_stops_reporting_is_silent_whatever_it_said(standing, engine):
    standing.hear(status(engine=engine), 1)
    assert state(standing, 1 + SILENT_SECONDS) == engine
    assert state(standing, 2 + SILENT_SECONDS) == "silent"


def test_a_sensor_that_was_running_before_the_server_restarted_is_silent_until_it_reports():
    assert state(Standing("edge", status(), datetime.now(UTC), heard=None), 0) == "silent"


def test_a_loss_degrades_a_sensor_for_a_while(standing):
    dropped = {"capture": {"kernel_drops": 5}}
    states = []
    for clock in range(LOSS_SECONDS + 3):
        standing.hear(status(counters=dropped if clock else {}), clock)
        states.append(state(standing, clock))
    assert states == ["running", *["degraded"] * (LOSS_SECONDS + 1), "running"]


def test_history_is_bounded_in_time_and_in_workers(standing):
    for second in range(2 * SAMPLES * INTERVAL_SECONDS):
        standing.hear(status(second, counters={"decoder": {"pkts": second}}), second)
    packets = [each.total["decoder.pkts"] for each in standing.history.latest(10**6).samples]
    assert packets == [(SAMPLES + number) * INTERVAL_SECONDS for number in range(SAMPLES)]

    threads = {f"W{number}": {"decoder": {"pkts": -1, "bytes": "many"}} for number in range(1000)}
    standing.hear(status(10**6, counters={"threads": threads}), 10**6)
    [last] = standing.history.latest(1).samples
    assert len(last.workers) == MOST_WORKERS
    assert set(last.workers["W0"].values()) == {0}
