from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from linsang.paging import Page
from linsang.problems import Problem
from linsang_ingest.fields import FieldType


class EventPage(Page[dict[str, Any]]):
    """The items are EVE records, each with its identity in `linsang.id`."""


class Series(BaseModel):
    value: str | int | bool | None = Field(
        description="A value of the `by` field. Null stands for all other events."
    )
    counts: list[int]


class Histogram(BaseModel):
    """Bucket `n` starts at `start` plus `n` intervals; the last one ends at `end`."""

    start: datetime
    end: datetime
    interval_seconds: float
    series: list[Series]


class TopValue(BaseModel):
    value: str | int | bool
    count: int


class TopValues(Page[TopValue]):
    """The commonest values of a field. `total` is the number of distinct values."""

    field: str


class EventGroup(BaseModel):
    values: list[str | int | bool | None] = Field(description="Null where the field is missing.")
    count: int
    first: datetime
    last: datetime


class EventGroups(Page[EventGroup]):
    """The largest groups first."""

    fields: list[str]


class SearchField(BaseModel):
    name: str
    type: FieldType
    description: str
    alias: bool = Field(description="It stands for other fields, and is in no record.")


class FieldPage(Page[SearchField]):
    pass


class QueryProblem(Problem):
    column: int | None = Field(None, description="Where in `q` the fault starts, from 1.")
    suggestion: str | None = Field(None, description="The field that was probably meant.")
