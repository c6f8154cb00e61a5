"""Loads batches into a space. Lines are parsed, checked and typed in bulk, inside DuckDB.

A DuckDB transaction writes to one file. A batch that spans several segments commits to each in
turn, and its position and rejected lines go with the last. After a crash in between, the batch
comes again, and the events that were already stored are recognised by their identity.
"""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

from linsang_ingest import times
from linsang_ingest.sources import Batch
from linsang_ingest.stores import StoreError, Tally
from linsang_ingest.stores.embedded.columns import COLUMNS, column_name, convert, json_path
from linsang_ingest.stores.embedded.segments import Segment, Segments
from linsang_ingest.stores.embedded.spaces import Period, Space

_PATHS = ", ".join(json_path(field) for field in COLUMNS)
_TYPED = ", ".join(
    f"{convert(field, f'texts[{number}]')} AS {column_name(field)}"
    for number, field in enumerate(COLUMNS, 1)
)

_PARSE = f"""
CREATE TEMPORARY TABLE batch AS
WITH lines AS (
    SELECT unnest(string_split($lines, chr(10))) AS raw,
           unnest(string_split($origins, chr(10))) AS origin,
           unnest(range($count)) AS line
), extracted AS (
    SELECT *, TRY(json_extract_string(raw, [{_PATHS}])) AS texts FROM lines
), typed AS (
    SELECT raw, origin, line, texts IS NULL AS malformed, {_TYPED} FROM extracted
)
SELECT * EXCLUDE (origin, malformed) REPLACE (
        coalesce("linsang.id", origin) AS "linsang.id",
        CASE WHEN "linsang.id" IS NULL AND NOT malformed
            THEN json_merge_patch(raw, json_object('linsang', json_object('id', origin)))::VARCHAR
            ELSE raw END AS raw),
    CASE WHEN malformed THEN 'not JSON in UTF-8'
         WHEN event_type IS NULL THEN 'no event_type'
         WHEN (epoch_us("timestamp") BETWEEN {times.EARLIEST} AND {times.LATEST}) IS NOT TRUE
            THEN 'no valid timestamp' END AS fault
FROM typed
"""

# Of the good lines in a period, the first with each identity, unless the table has it already. A
# twin has the same time, which narrows the look to a few row groups.
_NEW_LINES = """
CREATE OR REPLACE TEMPORARY TABLE fresh AS
WITH candidates AS (
    SELECT "linsang.id", "timestamp", min(line) AS line, arg_min(event_type, line) AS event_type
    FROM batch
    WHERE fault IS NULL AND {belongs} AND epoch_us("timestamp") BETWEEN $start AND $end
    GROUP BY ALL
)
SELECT line, event_type FROM candidates ANTI JOIN {table} USING ("linsang.id", "timestamp")
"""


class SegmentSink:
    def __init__(self, segments: Segments, space: Space) -> None:
        self._segments = segments
        self._space = space
        self._lock = threading.Lock()
        # Lines are numbered across the whole space, in the order in which they arrive.
        self._arrivals = 0
        self._positions: dict[str, str] = {}
        self._recover()

    def position(self, source: str) -> str | None:
        return self._positions.get(source)

    def append(self, batch: Batch) -> Tally:
        with self._lock, self._segments.connect() as connection:
            first_arrival = self._arrivals
            # One more than the lines, so that even an empty batch's position is the newest.
            self._arrivals += len(batch.lines) + 1
            self._parse(connection, batch)
            periods = self._periods(connection)
            events: Counter[str] = Counter()
            rejected = 0
            for period in periods:
                with self._transaction(connection, period) as segment:
                    events += self._insert(connection, segment, period, first_arrival)
                    if period is periods[-1]:
                        rejected = self._conclude(connection, segment, batch)
            self._positions[batch.source] = batch.position
        duplicates = len(batch.lines) - events.total() - rejected
        stats = events.pop("stats", 0)
        return Tally(events, stats, duplicates, rejected)

    def _recover(self) -> None:
        commits = []
        with self._segments.connect() as connection:
            for period in self._space.periods():
                with self._segments.use(period.path) as segment:
                    if segment:
                        [(arrivals,)] = connection.execute(
                            f"SELECT arrivals FROM {segment.db}.segment"
                        ).fetchall()
                        self._arrivals = max(self._arrivals, arrivals)
                        commits += connection.execute(
                            f"SELECT arrivals, source, position FROM {segment.db}.positions"
                        ).fetchall()
        self._positions = {source: position for _, source, position in sorted(commits)}

    @staticmethod
    def _parse(connection: DuckDBPyConnection, batch: Batch) -> None:
        try:
            text = b"\n".join(batch.lines).decode()
        except UnicodeDecodeError:
            text = "\n".join(_decode_or_blank(batch.lines))
        parameters = {
            "lines": text if batch.lines else None,
            "origins": "\n".join(batch.fallbacks()) or None,
            "count": len(batch.lines),
        }
        connection.execute(_PARSE, parameters)

    def _periods(self, connection: DuckDBPyConnection) -> list[Period]:
        """Those that the batch has events for; at least one, to hold its position."""
        minutes = connection.execute(
            """SELECT DISTINCT epoch_us(date_trunc('minute', "timestamp"))
               FROM batch WHERE fault IS NULL ORDER BY 1"""
        ).fetchall()
        periods = list(dict.fromkeys(self._space.period_of(minute) for (minute,) in minutes))
        return periods or list(self._space.periods()[-1:]) or [self._space.period_of(0)]

    @contextmanager
    def _transaction(self, connection: DuckDBPyConnection, period: Period) -> Iterator[Segment]:
        if not period.path.exists():
            self._segments.create(period.path)
        with self._segments.use(period.path) as segment:
            if segment is None:
                raise StoreError(f"The event file {period.path.name} was removed while in use.")
            connection.begin()
            try:
                yield segment
                connection.execute(
                    f"UPDATE {segment.db}.segment SET arrivals = ?", [self._arrivals]
                )
            except BaseException:
                connection.rollback()
                raise
            connection.commit()

    @staticmethod
    def _insert(
        connection: DuckDBPyConnection, segment: Segment, period: Period, first_arrival: int
    ) -> Counter[str]:
        typed = [column_name(field) for field in COLUMNS if field.name in segment.columns]
        stored: Counter[str] = Counter()
        for table, belongs, columns in (
            (f"{segment.db}.events", "event_type <> 'stats'", typed),
            (f"{segment.db}.stats", "event_type = 'stats'", ['"timestamp"', '"linsang.id"']),
        ):
            connection.execute(
                _NEW_LINES.format(table=table, belongs=belongs),
                {"start": period.start, "end": period.end},
            )
            counts = connection.execute("SELECT event_type, count(*) FROM fresh GROUP BY 1")
            if new := dict(counts.fetchall()):
                stored.update(new)
                connection.execute(
                    f"""INSERT INTO {table} BY NAME
                        SELECT ? + line AS arrival, {", ".join(columns)}, raw
                        FROM batch SEMI JOIN fresh USING (line)""",
                    [first_arrival],
                )
        return stored

    def _conclude(self, connection: DuckDBPyConnection, segment: Segment, batch: Batch) -> int:
        """Keeps the rejected lines and the position. Returns how many lines were rejected."""
        faults = connection.execute(
            "SELECT line, fault FROM batch WHERE fault IS NOT NULL ORDER BY line"
        ).fetchall()
        if faults:
            connection.execute(
                f"INSERT INTO {segment.db}.rejected SELECT ?, unnest(?), unnest(?), unnest(?)",
                [
                    batch.source,
                    [batch.offsets[line] for line, _ in faults],
                    [fault for _, fault in faults],
                    [batch.lines[line] for line, _ in faults],
                ],
            )
        connection.execute(
            f"INSERT OR REPLACE INTO {segment.db}.positions VALUES (?, ?, ?)",
            [batch.source, batch.position, self._arrivals],
        )
        return len(faults)


def _decode_or_blank(lines: Iterable[bytes]) -> Iterator[str]:
    """DuckDB takes only UTF-8. A blank is rejected like any line that is not JSON."""
    for line in lines:
        try:
            yield line.decode()
        except UnicodeDecodeError:
            yield ""
