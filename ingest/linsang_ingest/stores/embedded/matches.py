"""Remembers which events of a segment meet a filter that is dear to test.

A page asks several things of one search at once: a count, events, a histogram, top values. A
filter that reads whole records is then run once for all of them, and not again for the next page.
Rows are only ever appended to a segment, so what is known of them stays true.
"""

import threading
from dataclasses import dataclass, field
from hashlib import sha256

from duckdb import DuckDBPyConnection

from linsang_ingest.stores.embedded.compiler import Filter
from linsang_ingest.stores.embedded.segments import Segment

_MOST_ROWS = 64_000_000
_MOST_FILTERS = 4096


@dataclass
class _Known:
    bits: str = ""
    """A 0 or a 1 for each of the first rows."""
    lock: threading.Lock = field(default_factory=threading.Lock)


class Matches:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: dict[tuple[str, bytes], _Known] = {}  # Least recently used first.

    def resolve(self, connection: DuckDBPyConnection, segment: Segment, where: Filter) -> Filter:
        """A filter that selects the same events, and is cheap."""
        if not where.is_dear:
            return where
        known = self._entry((segment.db, sha256(repr(where).encode()).digest()))
        with known.lock:
            events, first = f"{segment.db}.events", len(known.bits)
            [(last,)] = connection.execute(
                f"SELECT max(rowid) FROM {events} WHERE rowid >= {first}"
            ).fetchall()
            if last is not None:
                [(bits,)] = connection.execute(
                    f"""SELECT bitstring_agg(rowid, {first}, {last})::VARCHAR FROM {events}
                        WHERE rowid BETWEEN {first} AND {last} AND {where.sql}""",
                    where.parameters,
                ).fetchall()
                known.bits += bits or "0" * (last + 1 - first)
            return _of_rows(known.bits)

    def _entry(self, key: tuple[str, bytes]) -> _Known:
        with self._lock:
            known = self._known[key] = self._known.pop(key, _Known())
            rows = sum(len(each.bits) for each in self._known.values())
            while len(self._known) > _MOST_FILTERS or (rows > _MOST_ROWS and len(self._known) > 1):
                rows -= len(self._known.pop(next(iter(self._known))).bits)
            return known


def _of_rows(bits: str) -> Filter:
    if (first := bits.find("1")) < 0:
        return Filter("false", {})
    last = bits.rindex("1")
    position = f"least(greatest(rowid, {first}), {last}) - {first}"
    return Filter(
        f"(rowid BETWEEN {first} AND {last} AND get_bit($bits::BIT, ({position})::INTEGER) = 1)",
        {"bits": bits[first : last + 1]},
    )
