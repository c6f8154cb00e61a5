from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, Field

from linsang.paging import Page


class CostOrder(StrEnum):
    CPU = "cpu_seconds"
    CHECKS = "checks"
    MATCHES = "matches"
    ALERTS = "alerts"


class LiveCost(BaseModel):
    gid: int
    sid: int
    message: str | None = Field(description="Null for a rule that no source has any more.")
    checks: int = Field(description="How often it got past the prefilter, and was tried.")
    matches: int
    alerts: int = Field(description="The matches that no threshold or suppression kept back.")
    cpu_seconds: float = Field(description="An estimate, from a sample of the checks.")
    last_alert: datetime | None = Field(description="When the server heard of it.")


class LiveCostPage(Page[LiveCost]):
    cpu_seconds: float = Field(description="Of all the rules together.")
    since: datetime | None = Field(description="When the first was counted.")
