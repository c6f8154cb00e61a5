"""The API's answers. OpenAPI describes their fields; those that a newer server adds are dropped."""

from datetime import datetime
from typing import Any

from msgspec import Struct

Event = dict[str, Any]
"""An EVE record."""


class UploadedFile(Struct, frozen=True):
    name: str
    size: int
    sha256: str


class Difference(Struct, frozen=True):
    gained: int
    lost: int
    rules: int


class Investigation(Struct, frozen=True):
    id: str
    name: str
    state: str
    progress: float
    error: str | None
    warnings: list[str]
    counts: dict[str, int]
    created_at: datetime
    created_by: str
    size: int
    sha256: str | None
    files: list[UploadedFile]
    analysed_at: datetime | None
    packets: int | None
    first_packet: datetime | None
    last_packet: datetime | None
    ruleset: str | None
    rules_loaded: int | None
    rules_failed: int | None
    home_net: str | None
    suggested_home_net: str | None
    difference: Difference | None


class RuleHits(Struct, frozen=True):
    sid: int
    signature: str
    severity: int | None
    alerts: int
    alerts_before: int | None


class SensorRuleset(Struct, frozen=True):
    wanted: int
    running: int | None


class Sensor(Struct, frozen=True):
    name: str
    state: str
    problem: str | None
    warnings: list[str]
    last_seen: datetime | None
    interfaces: list[str]
    version: str | None
    ruleset: SensorRuleset
    suppressions: SensorRuleset
    restarts: int
    counters: dict[str, Any]
