"""Groups events in each segment, and then merges the segments' groups."""

from collections.abc import Iterable, Sequence

from duckdb import DuckDBPyConnection

from linsang_ingest.fields import Field
from linsang_ingest.stores import Group, GroupOrder, Groups
from linsang_ingest.stores.embedded import columns
from linsang_ingest.stores.embedded.compiler import Filter, plain
from linsang_ingest.stores.embedded.segments import Segment


def group(
    connection: DuckDBPyConnection,
    segments: Iterable[tuple[Segment, Filter]],
    by: Sequence[Field],
    sums: Sequence[Field],
    order: GroupOrder,
    limit: int,
    offset: int,
) -> Groups:
    keys = ", ".join(f"key{n}" for n in range(len(by)))
    totals = "".join(f", coalesce(sum(sum{n}), 0) AS sum{n}" for n in range(len(sums)))
    statement = None
    for segment, where in segments:
        statement = "INSERT INTO parts" if statement else "CREATE TEMPORARY TABLE parts AS"
        connection.execute(
            f"""{statement}
                SELECT {keys}, count(*) AS events, min(time) AS first, max(time) AS last {totals}
                FROM ({_rows(segment, where, by, sums)}) GROUP BY {keys}""",
            where.parameters,
        )
    if statement is None:
        return Groups(0, [], 0)
    connection.execute(
        f"""CREATE TEMPORARY TABLE merged AS
            SELECT {keys}, sum(events) AS events, min(first) AS first, max(last) AS last {totals}
            FROM parts GROUP BY {keys}"""
    )
    [(total, events)] = connection.execute("SELECT count(*), sum(events) FROM merged").fetchall()
    if isinstance(order, str):
        rank = {"count": "events", "latest": "last"}[order]
    else:
        ranked = order if isinstance(order, tuple) else (order,)
        rank = " + ".join(f"sum{sums.index(field)}" for field in ranked)
    found = connection.execute(
        f"SELECT * FROM merged ORDER BY {rank} DESC, {keys} LIMIT ? OFFSET ?", [limit, offset]
    )
    groups = []
    for row in found.fetchall():
        values = tuple(
            None if value is None else columns.to_value(value, field.type)
            for field, value in zip(by, row, strict=False)
        )
        count, first, last, *summed = row[len(by) :]
        groups.append(Group(values, count, first, last, tuple(summed)))
    return Groups(total, groups, events or 0)


def _rows(segment: Segment, where: Filter, by: Sequence[Field], sums: Sequence[Field]) -> str:
    """A row for each event, and for each combination of its distinct values of repeated fields."""
    wanted = [
        'epoch_us("timestamp") AS time',
        *(f"{plain(field, segment.columns)} AS key{n}" for n, field in enumerate(by)),
        *(f"{plain(field, segment.columns)} AS sum{n}" for n, field in enumerate(sums)),
    ]
    rows = f"SELECT {', '.join(wanted)} FROM {segment.db}.events WHERE {where.sql}"
    for key in (f"key{n}" for n, field in enumerate(by) if field.repeated):
        each = f"coalesce(nullif(list_distinct({key}), []), [NULL])"
        rows = f"SELECT * REPLACE (unnest({each}) AS {key}) FROM ({rows})"
    return rows
