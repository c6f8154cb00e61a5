"""When a change in health is worth a message.

An outage moves about: the store comes back, and the indexers are behind for a while. So a fault
is told once it has lasted, and one that only eases is told if it then stays.
"""

from typing import get_args

from linsang.health.schemas import StageName

WELL = ""
SETTLE_SECONDS = 5
"""Longer than an engine takes to start again."""
LINGER_SECONDS = 300

_STAGES: tuple[str, ...] = get_args(StageName)


def fault_of(failing: StageName | None, unwell_sensors: list[str]) -> str:
    """The failing stage, and if that is the sensors', their names: `sensor dmz edge`."""
    if failing is None:
        return WELL
    return " ".join([failing, *(sorted(unwell_sensors) if failing == "sensor" else ())])


def is_news(told: str, fault: str, lasted: float) -> bool:
    """`told` is what a channel last heard, and `fault` has been so for `lasted` seconds."""
    if fault == told:
        return False
    return lasted >= (LINGER_SECONDS if _eases(told, fault) else SETTLE_SECONDS)


def _eases(told: str, fault: str) -> bool:
    if WELL in (told, fault):
        return False
    (before, *sensors_before), (stage, *sensors) = told.split(), fault.split()
    if stage == before:
        return set(sensors) < set(sensors_before)
    return _STAGES.index(stage) < _STAGES.index(before)
