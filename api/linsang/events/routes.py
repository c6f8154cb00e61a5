from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Query

from linsang.accounts.callers import Viewer
from linsang.events.periods import Period
from linsang.events.schemas import EventPage, FieldPage, Histogram, QueryProblem, TopValues
from linsang.events.service import Events, describe_fields
from linsang.paging import Cursor, Limit
from linsang.problems import documented
from linsang.routing import provided
from linsang_ingest.stores import Order, Selection

router = APIRouter(
    tags=["events"],
    responses={HTTPStatus.BAD_REQUEST.value: documented("The query has a fault.", QueryProblem)},
)

Service = Annotated[Events, provided(Events)]


def _selection(
    _: Viewer,
    events: Service,
    period: Period,
    q: Annotated[str, Query(description="A query; empty matches every event.")] = "",
    investigation: Annotated[
        str | None, Query(description="An investigation's id. Without it, live data.")
    ] = None,
) -> Selection:
    return events.select(q, investigation, *period)


Selected = Annotated[Selection, Depends(_selection)]


@router.get("/events")
def search_events(
    selection: Selected,
    events: Service,
    limit: Limit = 100,
    cursor: Cursor = None,
    order: Order = Order.DESCENDING,
) -> EventPage:
    """The events that match, by time."""
    return events.search(selection, order, limit, cursor)


@router.get("/events/histogram")
def get_histogram(
    selection: Selected,
    events: Service,
    buckets: Annotated[int, Query(ge=1, le=2000, description="About this many, at most.")] = 60,
    by: Annotated[
        str | None, Query(description="A field whose commonest values each get a series.")
    ] = None,
) -> Histogram:
    """Counts over time. Without `from` and `to` it spans all events, matching or not."""
    return events.histogram(selection, buckets, by)


@router.get("/events/top")
def get_top_values(
    selection: Selected, events: Service, field: str, limit: Limit = 10
) -> TopValues:
    """The commonest values of a field among the events that match."""
    return events.top(selection, field, limit)


@router.get("/fields")
def list_fields(_: Viewer) -> FieldPage:
    """Every name that a query may use."""
    return describe_fields()
