from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field


class Kind(StrEnum):
    EVENTS = "events"
    STATS = "stats"
    PACKETS = "packets"
    FILES = "files"
    INVESTIGATIONS = "investigations"
    SPOOL = "spool"


class Cause(StrEnum):
    AGE = "age"
    BUDGET = "budget"
    DISK = "disk"


class Use(BaseModel):
    kind: Kind
    size: int = Field(description="In bytes.")
    days_kept: float | None = Field(description="The age of the oldest, if retention removes it.")


class DiskState(BaseModel):
    name: Literal["data", "elasticsearch"]
    size: int
    free: int
    reserve: int = Field(description="The oldest data is removed to keep this much free.")


class Removal(BaseModel):
    time: datetime
    kind: Kind
    cause: Cause
    size: int
    until: datetime = Field(description="Nothing that it removed is from after this time.")


class Storage(BaseModel):
    measured_at: datetime
    used: int
    budget: int | None
    retention_days: int | None
    kinds: list[Use]
    disks: list[DiskState]
    warning: str | None = Field(description="Data went before its time, within the last day.")
    problem: str | None = Field(description="Why retention cannot keep within its limits.")
    error: str | None = Field(description="Why the store is missing from these figures.")
    removals: list[Removal] = Field(description="The latest 100, newest first.")
