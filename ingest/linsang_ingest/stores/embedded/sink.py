"""Loads batches into a space.

A DuckDB transaction writes to one file. A batch that spans several segments commits to each in
turn, and its position and rejected lines go with the last. After a crash in between, the batch
comes again, and the events that were already stored are recognised by their identity.
"""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from duckdb import DuckDBPyConnection

from linsang_ingest import times
from linsang_ingest.fields import named
from linsang_ingest.sources import Batch
from linsang_ingest.stores import StoreError, Tally
from linsang_ingest.stores.embedded import parsing
from linsang_ingest.stores.embedded.columns import COLUMNS
from linsang_ingest.stores.embedded.segments import Segment, Segments
from linsang_ingest.stores.embedded.spaces import Period, Space
from linsang_ingest.stores.upkeep import attribute

_STATS_COLUMNS = named("timestamp", "linsang.id")

# Of the good lines in a period, the first with each identity, unless the table has it already. A
# twin has the same time, which narrows the look to a few row groups.
_NEW_LINES = """
CREATE OR REPLACE TEMPORARY TABLE fresh AS
WITH candidates AS (
    SELECT "linsang.id", "timestamp", min(line) AS line, arg_min(event_type, line) AS event_type
    FROM batch
    WHERE fault IS NULL AND event_type {test} 'stats'
        AND epoch_us("timestamp") BETWEEN {period.start} AND {period.end}
    GROUP BY ALL
)
SELECT line, event_type FROM candidates ANTI JOIN {table} USING ("linsang.id", "timestamp")
"""


class SegmentSink:
    def __init__(self, segments: Segments, space: Space) -> None:
        self._segments = segments
        self._space = space
        self._lock = threading.RLock()
        # Lines are numbered across the whole space, in the order in which they arrive.
        self._arrivals = 0
        self._positions: dict[str, tuple[int, str]] = {}
        self.written: dict[Path, int] = {}
        """For each segment, the number that its lines stay below. The last written comes last."""
        self._recover()

    def position(self, source: str) -> str | None:
        return self._positions[source][1] if source in self._positions else None

    def append(self, batch: Batch) -> Tally:
        with self._lock, self._segments.connect() as connection:
            first_arrival = self._arrivals
            # One more than the lines, so that even an empty batch's position is the newest.
            self._arrivals += len(batch.lines) + 1
            parsing.parse(connection, batch)
            plan = self._plan(connection)
            events: Counter[str] = Counter()
            rejected = 0
            for number, (period, tables) in enumerate(plan.items(), 1):
                with self._transaction(connection, period) as segment:
                    for table in tables:
                        events += self._insert(
                            connection,
                            segment,
                            table,
                            period,
                            range(first_arrival, self._arrivals - 1),
                        )
                    if number == len(plan):
                        rejected = self._conclude(connection, segment, batch, first_arrival)
            self._positions[batch.source] = self._arrivals, batch.position
        duplicates = len(batch.lines) - events.total() - rejected
        stats = events.pop("stats", 0)
        return Tally(events, stats, duplicates, rejected)

    def _recover(self) -> None:
        with self._segments.connect() as connection:
            for period in self._space.periods():
                with self._segments.use(period.path) as segment:
                    if segment:
                        [(self.written[period.path],)] = connection.execute(
                            f"SELECT arrivals FROM {segment.db}.segment"
                        ).fetchall()
                        for source, arrivals, position in connection.execute(
                            f"SELECT source, arrivals, position FROM {segment.db}.positions"
                        ).fetchall():
                            self._recall(source, arrivals, position)
        self._arrivals = max([self._arrivals, *self.written.values()])

    def _recall(self, source: str, arrivals: int, position: str) -> None:
        self._positions[source] = max(self._positions.get(source, (0, "")), (arrivals, position))
        self._arrivals = max(self._arrivals, arrivals)

    def _plan(self, connection: DuckDBPyConnection) -> dict[Period, set[str]]:
        """The tables that the batch has rows for. At least one period, to hold its position."""
        plan: dict[Period, set[str]] = {}
        period = None
        for time, stats in connection.execute(
            """SELECT DISTINCT epoch_us(date_trunc('second', "timestamp")), event_type = 'stats'
               FROM batch WHERE fault IS NULL ORDER BY 1"""
        ).fetchall():
            if period is None or time > period.end:
                period = self._space.period_of(time)
                tables = plan[period] = set()
            tables.add("stats" if stats else "events")
        return plan or {self._space.period_of(times.now()): set()}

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
                connection.execute(f"UPDATE {segment.db}.segment SET arrivals = {self._arrivals}")
            except BaseException:
                connection.rollback()
                raise
            connection.commit()
        self.written.pop(period.path, None)
        self.written[period.path] = self._arrivals

    @staticmethod
    def _insert(
        connection: DuckDBPyConnection,
        segment: Segment,
        table: str,
        period: Period,
        arrivals: range,
    ) -> Counter[str]:
        target, stats = f"{segment.db}.{table}", table == "stats"
        connection.execute(
            _NEW_LINES.format(table=target, test="=" if stats else "<>", period=period)
        )
        counts = connection.execute("SELECT event_type, count(*) FROM fresh GROUP BY 1")
        if stored := Counter(dict(counts.fetchall())):
            fields = _STATS_COLUMNS if stats else [f for f in COLUMNS if f.name in segment.columns]
            only = "" if stored.total() == len(arrivals) else "SEMI JOIN fresh USING (line)"
            connection.execute(
                f"""INSERT INTO {target} BY NAME
                    SELECT {arrivals.start} + line AS arrival, * EXCLUDE (line)
                    FROM ({parsing.rows(fields)}) {only}"""
            )
        return stored

    def _conclude(
        self, connection: DuckDBPyConnection, segment: Segment, batch: Batch, first_arrival: int
    ) -> int:
        """Keeps the rejected lines and the position. Returns how many lines were rejected."""
        faults = connection.execute(
            "SELECT line, fault FROM batch WHERE fault IS NOT NULL ORDER BY line"
        ).fetchall()
        if faults:
            lines, now = [batch.lines[line] for line, _ in faults], times.now()
            hosts, moments = zip(*(attribute(line, now) for line in lines), strict=True)
            connection.execute(
                f"""INSERT INTO {segment.db}.rejected SELECT ?, unnest(?), unnest(?), unnest(?),
                    unnest(?), unnest(?), make_timestamp(unnest(?::BIGINT[]))""",
                [
                    batch.source,
                    [batch.offsets[line] for line, _ in faults],
                    [fault for _, fault in faults],
                    lines,
                    [first_arrival + line for line, _ in faults],
                    list(hosts),
                    list(moments),
                ],
            )
        connection.execute(
            f"INSERT OR REPLACE INTO {segment.db}.positions VALUES (?, ?, ?)",
            [batch.source, batch.position, self._arrivals],
        )
        return len(faults)
