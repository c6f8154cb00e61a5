"""Loads batches into a space.

The cluster has no transactions. A batch's events go first, then its rejected lines, then its
position. After a crash in between, the batch comes again, and what was stored is recognised by its
`_id`.
"""

import base64
import hashlib
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import msgspec

from linsang_ingest import times
from linsang_ingest.sources import Batch
from linsang_ingest.stores import Rejection, StoreError, Tally
from linsang_ingest.stores.elasticsearch import bulk, documents
from linsang_ingest.stores.elasticsearch.cluster import Cluster
from linsang_ingest.stores.elasticsearch.documents import Event, NoEventError
from linsang_ingest.stores.elasticsearch.indices import Indices

# A line may have been rejected for its size.
_LONGEST_KEPT = 1 << 20

Placement = Callable[[Event], bytes]
"""Makes the bulk item that puts an event where it belongs."""


def write(
    cluster: Cluster, batch: Batch, place: Placement, refresh: bool = False
) -> tuple[Tally, dict[int, str]]:
    """Stores a batch's events. Also returns why each other line was rejected, by its number."""
    faults: dict[int, str] = {}
    events: dict[int, Event] = {}
    for number, (line, identity) in enumerate(zip(batch.lines, batch.fallbacks(), strict=True)):
        try:
            events[number] = documents.read(line, identity)
        except NoEventError as error:
            faults[number] = str(error)

    stored: Counter[str] = Counter()

    def send(chosen: Mapping[int, Event]) -> dict[int, str]:
        declined = bulk.create(cluster, list(map(place, chosen.values())), refresh)
        numbers, types = list(chosen), [event.type for event in chosen.values()]
        stored.update(types)
        stored.subtract(types[item] for item in (*declined.duplicates, *declined.refused))
        return {numbers[item]: reason for item, reason in declined.refused.items()}

    reshaped: dict[int, Event] = {}
    for number in send(events):
        try:
            events[number].document = documents.stand_in(events[number], batch.lines[number])
            reshaped[number] = events[number]
        except NoEventError as error:
            faults[number] = str(error)
    faults |= send(reshaped)

    duplicates = len(batch.lines) - stored.total() - len(faults)
    stats = stored.pop("stats", 0)
    return Tally(+stored, stats, duplicates, len(faults)), faults


def place_live(indices: Indices) -> Placement:
    @cache
    def index_of(hour: int, stats: bool) -> bytes:
        return indices.live(hour * 3600 * times.SECOND, stats).encode()

    def place(event: Event) -> bytes:
        index = index_of(event.second // 3600, event.type == "stats")
        return bulk.creation(index, event.identity, event.document)

    return place


class LiveSink:
    """What it has stored can be searched at once."""

    def __init__(self, cluster: Cluster, indices: Indices) -> None:
        self._cluster = cluster
        self._indices = indices

    def position(self, source: str) -> str | None:
        found = self._cluster.find(self._path_of(source))
        return found["_source"]["position"] if found else None

    def append(self, batch: Batch) -> Tally:
        tally, faults = write(self._cluster, batch, place_live(self._indices), refresh=True)
        _keep_rejected(self._cluster, self._indices.rejected, batch, faults)
        position = {"source": batch.source, "position": batch.position}
        self._cluster.request("PUT", self._path_of(batch.source), position)
        return tally

    def _path_of(self, source: str) -> str:
        return f"/{self._indices.positions}/_doc/{hashlib.sha256(source.encode()).hexdigest()}"


class StagedSink:
    """Keeps everything in one index, so that an investigation takes one shard and one swap."""

    def __init__(self, cluster: Cluster, index: str) -> None:
        self._cluster = cluster
        self._index = index
        self._positions: dict[str, str] = {}

    def position(self, source: str) -> str | None:
        return self._positions.get(source)

    def append(self, batch: Batch) -> Tally:
        tally, faults = write(self._cluster, batch, self._place)
        _keep_rejected(self._cluster, self._index, batch, faults)
        self._positions[batch.source] = batch.position
        return tally

    def _place(self, event: Event) -> bytes:
        document = event.document
        if event.type == "stats":
            document = b'{"linsang":{"stats":%b}}' % document
        return bulk.creation(self._index.encode(), event.identity, document)


def _keep_rejected(cluster: Cluster, index: str, batch: Batch, faults: Mapping[int, str]) -> None:
    items = []
    for number, reason in faults.items():
        offset = batch.offsets[number]
        line = batch.lines[number][:_LONGEST_KEPT]
        kept = {"source": batch.source, "offset": offset, "reason": reason, "line": line}
        document = msgspec.json.encode({"linsang": {"rejected": kept}})
        items.append(bulk.creation(index.encode(), f"rejected:{batch.source}-{offset}", document))
    for reason in bulk.create(cluster, items, refresh=True).refused.values():
        raise StoreError(f"{cluster.name} would not keep a rejected line: {reason}.")


def to_rejection(document: Mapping[str, Any]) -> Rejection:
    kept = document["linsang"]["rejected"]
    return Rejection(kept["source"], kept["offset"], kept["reason"], base64.b64decode(kept["line"]))
