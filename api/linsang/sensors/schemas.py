from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, Field

from linsang.paging import Page

PCAP = {"application/vnd.tcpdump.pcap": {"schema": {"type": "string", "format": "binary"}}}


class SensorState(StrEnum):
    STARTING = "starting"
    RUNNING = "running"
    DEGRADED = "degraded"
    DOWN = "down"
    SILENT = "silent"


class SensorRuleset(BaseModel):
    wanted: int
    running: int | None = Field(description="As the sensor last confirmed it.")


class Sensor(BaseModel):
    name: str = Field(description="The `host` of its events.")
    state: SensorState
    problem: str | None = Field(description="Why it is not simply running.")
    warnings: list[str] = Field(
        default=[], description="What the engine has warned of in this run."
    )
    last_seen: datetime | None
    interfaces: list[str]
    version: str | None
    ruleset: SensorRuleset
    restarts: int = Field(default=0, description="Of the engine, since the agent started.")
    counters: dict[str, Any] = Field(
        description="The engine's latest, as in a `stats` record, with each worker under `threads`."
    )


class SensorPage(Page[Sensor]):
    pass


class Sample(BaseModel):
    """Counters at one moment. They count from `engine_started`."""

    time: datetime
    engine_started: datetime
    total: dict[str, int] = Field(description="By dotted name, such as `decoder.pkts`.")
    workers: dict[str, dict[str, int]]


class History(BaseModel):
    interval: int = Field(description="Seconds between samples. A longer step is a gap.")
    samples: list[Sample] = Field(description="Oldest first.")


class NewEnrolmentToken(BaseModel):
    uses: int = Field(default=1, ge=1, le=10_000, description="How many sensors it may enrol.")
    hours: int = Field(default=24, ge=1, le=24 * 366, description="How long it lasts.")


class EnrolmentToken(BaseModel):
    token: str = Field(description="For `linsang sensor --enrolment-token`. Shown only now.")
    uses: int
    expires_at: datetime
