from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field

from linsang.paging import Page


class InvestigationState(StrEnum):
    QUEUED = "queued"
    ANALYSING = "analysing"
    INDEXING = "indexing"
    DONE = "done"
    FAILED = "failed"


class Investigation(BaseModel):
    """A capture and what its last finished analysis found. What is not known yet is null."""

    model_config = ConfigDict(from_attributes=True)

    id: str
    name: str
    state: InvestigationState
    progress: float = Field(description="From 0 to 1, within the state.")
    error: str | None = Field(description="Why the state is `failed`.")
    warnings: list[str]
    counts: dict[str, int] = Field(description="Stored events by event type.")
    created_at: datetime
    created_by: str
    size: int = Field(description="Of the uploaded file, in bytes.")
    sha256: str
    packets: int | None
    first_packet: datetime | None
    last_packet: datetime | None
    rules_loaded: int | None
    rules_failed: int | None
    home_net: str | None


class InvestigationPage(Page[Investigation]):
    pass
