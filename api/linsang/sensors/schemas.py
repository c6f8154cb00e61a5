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


class SensorSuppressions(BaseModel):
    """Revisions of the list of suppressions."""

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
    suppressions: SensorSuppressions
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


class Rates(BaseModel):
    """Each is a number a second."""

    bits: float
    packets: float
    flows: float
    ring_drops: float
    reassembly_gaps: float
    cpu: float = Field(description="Cores in use: 1 is one core, all of the time.")


class Moment(BaseModel):
    """The time from one sample to the next."""

    start: datetime
    end: datetime
    total: Rates
    workers: dict[str, Rates]
    interface_drops: float = Field(description="A second.")
    resident_bytes: int
    reassembly_bytes: int


class Budget(BaseModel):
    name: str
    setting: str = Field(description="What sets its limit.")
    used: int | None = Field(description="In bytes. Null if the engine does not say.")
    limit: int | None = Field(description="In bytes. Null if the engine does not say.")
    overruns: int = Field(description="How often it had no room, since the engine started.")


class Performance(BaseModel):
    recent: Moment | None = Field(description="The last minute. Null unless it is capturing.")
    moments: list[Moment] = Field(
        description="Oldest first. Where one does not start as the last ended, there is a gap."
    )
    budgets: list[Budget]


class NewEnrolmentToken(BaseModel):
    uses: int = Field(default=1, ge=1, le=10_000, description="How many sensors it may enrol.")
    hours: int = Field(default=24, ge=1, le=24 * 366, description="How long it lasts.")


class EnrolmentToken(BaseModel):
    token: str = Field(description="For `linsang sensor --enrolment-token`. Shown only now.")
    uses: int
    expires_at: datetime
