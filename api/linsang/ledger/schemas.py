from collections.abc import Mapping
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field


class Drops(BaseModel):
    ring: int = Field(description="The engine was too slow, and the kernel's ring was full.")
    interface: int = Field(description="By the network card or its driver.")
    offline: int = Field(description="They crossed the interface while no engine was capturing.")


class PacketFigures(BaseModel):
    """Seen = analysed + dropped."""

    seen: int
    analysed: int
    dropped: int
    dropped_by: Drops
    bytes_analysed: int


class EventLosses(BaseModel):
    spool: int = Field(description="The sensor's spool was full, or could not be written.")
    unaccounted: int = Field(description="Made, but neither in the store nor waiting anywhere.")


class EventFigures(BaseModel):
    """Made = queued + stored + rejected + lost."""

    made: int
    queued: int
    stored: int = Field(description="Counted in the store. Retention does not lower it.")
    rejected: int = Field(description="The store would not take them; they are kept apart.")
    lost: int
    lost_by: EventLosses


class Figures(BaseModel):
    packets: PacketFigures
    events: EventFigures

    @classmethod
    def of(cls, sums: Mapping[str, int]) -> Self:
        """From sums of `models.FIGURES`."""
        drops = {cause: sums.get(f"dropped_{cause}", 0) for cause in Drops.model_fields}
        losses = {cause: sums.get(f"lost_{cause}", 0) for cause in EventLosses.model_fields}
        analysed = sums.get("packets_analysed", 0)
        return cls(
            packets=PacketFigures(
                seen=analysed + sum(drops.values()),
                analysed=analysed,
                dropped=sum(drops.values()),
                dropped_by=Drops(**drops),
                bytes_analysed=sums.get("bytes_analysed", 0),
            ),
            events=EventFigures(
                made=sums.get("events_made", 0),
                queued=sums.get("events_queued", 0),
                stored=sums.get("events_stored", 0),
                rejected=sums.get("events_rejected", 0),
                lost=sum(losses.values()),
                lost_by=EventLosses(**losses),
            ),
        )


class Step(BaseModel):
    start: datetime
    figures: Figures | None = Field(description="Null if nothing is known of any of its minutes.")
    silent_minutes: int


class Gap(BaseModel):
    """Minutes that a sensor has not reported."""

    start: datetime
    end: datetime
    cause: Literal["silent", "waiting"] = Field(
        description="`waiting`: the reports may still be in its spool or in Kafka."
    )


class SensorLedger(BaseModel):
    name: str = Field(description="The `host` of its events; empty for those that have none.")
    totals: Figures
    steps: list[Step]
    gaps: list[Gap]


class LedgerPeriod(BaseModel):
    start: datetime
    end: datetime
    step_seconds: int
    totals: Figures
    sensors: list[SensorLedger]


class Losses(BaseModel):
    """Why a search over a period may not find all that happened in it."""

    packets_dropped: int
    events_lost: int
    events_rejected: int
    events_queued: int
    silent_minutes: int
    warnings: list[str] = Field(description="A sentence for each; empty if nothing is missing.")
