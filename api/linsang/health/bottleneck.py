"""Names what holds the appliance back, and what to do. Of several things, the gravest."""

from collections.abc import Iterator, Sequence
from statistics import mean
from typing import Literal

from linsang.health.schemas import Bottleneck, StageName, Stages
from linsang.sensors import performance
from linsang.sensors.schemas import Moment, Sample, Sensor, SensorState
from linsang.wording import counted

_BUSY = 0.8
"""The share of a core from which a worker has no room for a burst."""

_ADVICE: dict[StageName, str] = {
    "sensor": "Check that it is running, and that it can reach this server and Kafka.",
    "spool": "Check the sensor's way to Kafka or the store. A larger --spool-size buys time.",
    "kafka": "Start Kafka, or check its address and password. Events wait in the spools meanwhile.",
    "indexer": "Start an indexer, or one more, with the command linsang index.",
    "store": "Start the store, or read its log. Events wait, and are stored once it is back.",
    "disk": "Delete investigations, or give the data a larger disk or --disk-budget.",
}


def find_bottleneck(
    stages: Stages, sensors: Sequence[tuple[Sensor, Sequence[Sample]]], *, whole: bool
) -> Bottleneck:
    """`whole` says that `sensors` are all of the enrolled ones."""
    failing = stages.failing
    found = [each for sensor, samples in sensors for each in _findings(sensor, samples)]
    gravest = next((each for each in found if each.state == "failing"), None)
    # A sensor that never enrolled is known to the stages alone.
    if failing and (failing != "sensor" or (whole and not gravest)):
        return Bottleneck(
            state="failing", stage=failing, sentence=stages.summary, advice=_ADVICE[failing]
        )
    return gravest or next(iter(found), None) or _all_is_well(stages, sensors)


def _findings(sensor: Sensor, samples: Sequence[Sample]) -> Iterator[Bottleneck]:
    """Gravest first."""
    who = f"The sensor {sensor.name}"
    if sensor.state in (SensorState.SILENT, SensorState.DOWN):
        yield _finding("failing", f"{who} is {sensor.state}. {sensor.problem}", _ADVICE["sensor"])
    ends = performance.last_minute(sensor, samples)
    if ends:
        yield from _drops(who, performance.between(*ends))
    if sensor.state is SensorState.DEGRADED:
        yield _finding("failing", f"{who} is degraded. {sensor.problem}", "Its log says more.")
    if ends:
        yield from _strains(who, *ends)


def _drops(who: str, minute: Moment) -> Iterator[Bottleneck]:
    seen = minute.total.packets + minute.total.ring_drops + minute.interface_drops
    if minute.total.ring_drops:
        share = _percent(minute.total.ring_drops / seen)
        dropping = f"{who} dropped {share} of the last minute's packets"
        yield _finding("failing", *_why_rings_fill(dropping, minute))
    if minute.interface_drops:
        yield _finding(
            "failing",
            f"{who} is losing {_percent(minute.interface_drops / seen)} of its packets in the "
            "network card, before the engine sees them.",
            "Enlarge the card's receive ring with `ethtool -G`, or give it more queues.",
        )


def _why_rings_fill(dropping: str, minute: Moment) -> tuple[str, str]:
    name, busiest = _busiest(minute)
    others = [rates.cpu for worker, rates in minute.workers.items() if worker != name]
    if busiest < _BUSY:
        return (
            f"{dropping}, in bursts: its busiest worker averages {_percent(busiest)} of a core.",
            "Raise af-packet's ring-size in --engine-config, and keep other work off its cores.",
        )
    if others and mean(others) < busiest / 2:
        return (
            f"{dropping}: the worker {name} is at {_percent(busiest)} of a core while the others "
            f"average {_percent(mean(others))}.",
            "One large flow or tunnel is the usual cause. Leave it out with --capture-filter.",
        )
    return (
        f"{dropping}: its workers have no processor time left.",
        "Give it more cores and --workers, or less traffic with --capture-filter.",
    )


def _strains(who: str, before: Sample, after: Sample) -> Iterator[Bottleneck]:
    minute = performance.between(before, after)
    for budget in performance.MEMORY:
        if overruns := performance.rise(before.total, after.total, budget.overruns):
            yield _finding(
                "warning",
                f"{who} ran out of memory for {budget.name.lower()} "
                f"{counted(overruns, 'time')} in the last minute, so it may miss things.",
                f"Raise {budget.setting} in --engine-config.",
            )
    name, busiest = _busiest(minute)
    if busiest >= _BUSY:
        yield _finding(
            "warning",
            f"{who} is near its limit: the worker {name} is at {_percent(busiest)} of a core.",
            "Give it more cores and --workers before traffic grows.",
        )
    if not minute.total.packets:
        yield _finding(
            "warning",
            f"{who} is capturing, but no packets arrive.",
            "Check the cable, the switch's mirror port and --capture-filter.",
        )


def _all_is_well(stages: Stages, sensors: Sequence[tuple[Sensor, Sequence[Sample]]]) -> Bottleneck:
    loads = [_busiest(m)[1] for each in sensors if (m := performance.recent(*each))]
    if loads:
        detail = f"The busiest worker uses {_percent(max(loads))} of a core."
    else:
        detail = "No rates have been measured yet." if sensors else stages.stages[0].sentence
    return Bottleneck(
        state="ok", stage=None, sentence=f"Nothing is holding Linsang back. {detail}", advice=None
    )


def _finding(state: Literal["warning", "failing"], sentence: str, advice: str) -> Bottleneck:
    return Bottleneck(state=state, stage="sensor", sentence=sentence, advice=advice)


def _busiest(minute: Moment) -> tuple[str, float]:
    loads = ((name, rates.cpu) for name, rates in minute.workers.items())
    return max(loads, key=lambda load: load[1], default=("", 0))


def _percent(share: float) -> str:
    if 0 < share < 0.001:
        return "under 0.1%"
    return f"{share:.1%}" if share < 0.1 else f"{share:.0%}"
