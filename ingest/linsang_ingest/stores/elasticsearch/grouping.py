"""Groups events exactly: every group is fetched, in pages, and only the best are kept."""

import heapq
from collections.abc import Iterator, Sequence
from typing import Any

from linsang_ingest.fields import Field
from linsang_ingest.stores import Group, GroupOrder, Groups
from linsang_ingest.stores.elasticsearch import mappings, searching
from linsang_ingest.stores.elasticsearch.cluster import Cluster

# On the field itself, `min` and `max` would round to milliseconds.
_MICROSECONDS = {
    "script": "def t = doc['timestamp'].value; t.toEpochSecond() * 1000000L + t.getNano() / 1000"
}


def group(
    cluster: Cluster,
    target: str,
    query: object,
    by: Sequence[Field],
    sums: Sequence[Field],
    order: GroupOrder,
    limit: int,
    offset: int,
) -> Groups:
    sources = {
        f"key{n}": {"terms": {"field": field.name, "missing_bucket": True, "missing_order": "last"}}
        for n, field in enumerate(by)
    }
    figures: dict[str, object] = {"first": {"min": _MICROSECONDS}, "last": {"max": _MICROSECONDS}}
    figures |= {f"sum{n}": {"sum": {"field": field.name}} for n, field in enumerate(sums)}
    total = 0

    def counted() -> Iterator[dict[str, Any]]:
        nonlocal total
        for bucket in searching.buckets(cluster, target, query, sources, figures):
            total += 1
            yield bucket

    def rank(bucket: dict[str, Any]) -> Any:
        if isinstance(order, str):
            return bucket["doc_count"] if order == "count" else bucket["last"]["value"]
        ranked = order if isinstance(order, tuple) else (order,)
        return sum(bucket[f"sum{sums.index(field)}"]["value"] for field in ranked)

    # It is stable, so ties stay in the order of their values. Asked for none, it would read none.
    best = heapq.nlargest(max(offset + limit, 1), counted(), key=rank)
    rows = [
        Group(
            tuple(
                None if key is None else mappings.to_value(key, field.type)
                for field, key in zip(by, map(bucket["key"].get, sources), strict=True)
            ),
            bucket["doc_count"],
            int(bucket["first"]["value"]),
            int(bucket["last"]["value"]),
            tuple(int(bucket[f"sum{n}"]["value"]) for n in range(len(sums))),
        )
        for bucket in best[offset : offset + limit]
    ]
    return Groups(total, rows)
