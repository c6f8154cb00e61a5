"""What a `stats` record tells the ledger. Anyone who can write to the topic can make one up."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec

from linsang_ingest import times

REPORTED = (
    *("packets_analysed", "bytes_analysed"),
    *("dropped_ring", "dropped_interface", "dropped_offline"),
    *("events_made", "lost_spool"),
)
# `uptime` is in whole seconds, so the start that it implies wavers.
_SAME_START_SECONDS = 5
_JUST_STARTED_SECONDS = 120

_Count = Annotated[int, msgspec.Meta(ge=0, le=2**62)]
_MinuteCount = Annotated[int, msgspec.Meta(ge=0, le=2**46)]


class _Drops(msgspec.Struct, frozen=True):
    ring: _MinuteCount = 0
    interface: _MinuteCount = 0
    offline: _MinuteCount = 0


class Told(msgspec.Struct):
    """A run's figures for a minute, so far."""

    run: Annotated[str, msgspec.Meta(max_length=64)]
    minute: Annotated[int, msgspec.Meta(ge=0, le=times.LATEST // times.SECOND, multiple_of=60)]
    packets_analysed: _MinuteCount = 0
    bytes_analysed: _MinuteCount = 0
    packets_dropped: _Drops = _Drops()
    events_made: _MinuteCount = 0
    events_lost: _MinuteCount = 0

    def figures(self) -> list[int]:
        """In the order of `REPORTED`."""
        drops = msgspec.structs.astuple(self.packets_dropped)
        analysed = self.packets_analysed, self.bytes_analysed
        return [*analysed, *drops, self.events_made, self.events_lost]


class _Ours(msgspec.Struct, frozen=True):
    ledger: list[Told] | None = None


class _Decoder(msgspec.Struct, frozen=True):
    pkts: _Count = 0
    bytes: _Count = 0


class _Capture(msgspec.Struct, frozen=True):
    kernel_drops: _Count = 0
    kernel_ifdrops: _Count = 0


class _Stats(msgspec.Struct):
    uptime: _Count = 0
    decoder: _Decoder = _Decoder()
    capture: _Capture = _Capture()
    linsang: _Ours = _Ours()


class Report(msgspec.Struct):
    timestamp: str
    stats: _Stats
    host: str = ""

    @property
    def second(self) -> int:
        return times.parse(self.timestamp) // times.SECOND

    def reading(self) -> dict[str, int]:
        """The counters that Suricata has too, which count from its start."""
        decoder, capture = self.stats.decoder, self.stats.capture
        return {
            "second": self.second,
            "uptime": self.stats.uptime,
            "packets_analysed": decoder.pkts,
            "bytes_analysed": decoder.bytes,
            "dropped_ring": capture.kernel_drops,
            "dropped_interface": capture.kernel_ifdrops,
        }


def read(record: Mapping[str, Any]) -> Report:
    """Raises `ValueError`."""
    try:
        report = msgspec.convert(record, Report)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
    times.parse(report.timestamp)
    return report


def growth(before: Mapping[str, int], now: Mapping[str, int]) -> list[int]:
    """What happened between two readings, in the order of `REPORTED`."""
    grown = [now.get(figure, 0) - before.get(figure, 0) for figure in REPORTED]
    if before:
        shift = (now["second"] - now["uptime"]) - (before["second"] - before["uptime"])
        stepped = abs(shift) > _SAME_START_SECONDS
        restarted = stepped and now["uptime"] <= now["second"] - before["second"]
        if not restarted and min(grown) >= 0:
            return grown
    elif now["uptime"] > _JUST_STARTED_SECONDS:
        # They belong to minutes before the ledger knew this sensor.
        return [0] * len(REPORTED)
    return [now.get(figure, 0) for figure in REPORTED]
