import math
from http import HTTPStatus

from linsang.database import now
from linsang.events.schemas import (
    EventPage,
    FieldPage,
    Histogram,
    SearchField,
    Series,
    TopValue,
    TopValues,
)
from linsang.investigations.service import Investigations
from linsang.paging import bad_cursor
from linsang.problems import ProblemError
from linsang_ingest import times
from linsang_ingest.fields import ALIASES, FIELDS, Alias, Field
from linsang_ingest.query import QueryError, find_fields, parse
from linsang_ingest.stores import CursorError, Order, Selection, Store

_MINUTE, _HOUR, _DAY = 60, 3600, 86_400
_ROUND_SECONDS = (
    *(1, 2, 5, 10, 15, 30),
    *(n * _MINUTE for n in (1, 2, 5, 10, 15, 30)),
    *(n * _HOUR for n in (1, 2, 3, 6, 12)),
)


class Events:
    def __init__(self, store: Store, investigations: Investigations) -> None:
        self._store = store
        self._investigations = investigations

    def select(self, query: str, investigation: str | None, start: int, end: int) -> Selection:
        try:
            condition = parse(query)
        except QueryError as error:
            raise _bad_query(error) from error
        space = self._investigations.get(investigation).id if investigation else None
        return Selection(space, condition, start, end)

    def search(
        self, selection: Selection, order: Order, limit: int, cursor: str | None
    ) -> EventPage:
        try:
            results = self._store.search(selection, order, limit, cursor or None)
        except CursorError as error:
            raise bad_cursor() from error
        return EventPage(total=results.total, items=results.events, next=results.cursor)

    def histogram(self, selection: Selection, buckets: int, by: str | None) -> Histogram:
        field = _single_field(by) if by else None
        first, last = self._period(selection)
        interval = _interval(first, last, buckets)
        numbers = range(first // interval, last // interval + 1)
        counts = self._store.histogram(selection, interval, field)
        return Histogram(
            start=times.to_datetime(numbers.start * interval),
            end=times.to_datetime(numbers.stop * interval),
            interval_seconds=interval / times.SECOND,
            series=[
                Series(value=value, counts=[by_bucket[number] for number in numbers])
                for value, by_bucket in counts.items()
            ],
        )

    def top(self, selection: Selection, field: str, limit: int) -> TopValues:
        ranking = self._store.top(selection, _fields(field), limit)
        items = [TopValue(value=value, count=count) for value, count in ranking.values]
        return TopValues(field=field, total=ranking.distinct, items=items, next=None)

    def _period(self, selection: Selection) -> tuple[int, int]:
        """An open end is that of all the events, so the axis holds still as a query narrows."""
        start, end = selection.start, selection.end
        open_start, open_end = start == times.EARLIEST, end == times.LATEST
        if not (open_start or open_end):
            return start, end
        span = self._store.span(Selection(selection.investigation, start=start, end=end))
        if span is None:
            moment = min(max(times.from_datetime(now()), start), end)
            span = moment, moment
        return span[0] if open_start else start, span[1] if open_end else end


def describe_fields() -> FieldPage:
    known: list[Alias | Field] = [*ALIASES.values(), *FIELDS.values()]
    items = [SearchField(name=f.name, type=f.type, description=f.description) for f in known]
    return FieldPage(total=len(items), items=items, next=None)


def _interval(first: int, last: int, buckets: int) -> int:
    """The shortest round interval that divides the period into no more than `buckets`."""
    seconds = (last - first) / times.SECOND / buckets
    whole_days = math.ceil(seconds / _DAY) * _DAY
    return next((n for n in _ROUND_SECONDS if n >= seconds), whole_days) * times.SECOND


def _fields(name: str) -> tuple[Field, ...]:
    try:
        return find_fields(name)
    except QueryError as error:
        raise _bad_query(error) from error


def _single_field(name: str) -> Field:
    field, *others = _fields(name)
    if others or field.repeated:
        raise ProblemError(
            HTTPStatus.BAD_REQUEST,
            f'`by` needs a field with one value an event; "{name}" has more.',
        )
    return field


def _bad_query(error: QueryError) -> ProblemError:
    return ProblemError(
        HTTPStatus.BAD_REQUEST, str(error), column=error.column, suggestion=error.suggestion
    )
