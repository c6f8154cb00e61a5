"""Groups events exactly: every group is fetched, in pages, and only the best are kept."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from linsang_ingest.fields import Field
from linsang_ingest.stores import Group, GroupOrder, Groups
from linsang_ingest.stores.elasticsearch import mappings, searching
from linsang_ingest.stores.elasticsearch.cluster import Cluster

_ENDS = {"first": "asc", "last": "desc"}
_REFINED_AT_ONCE = 200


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
    figures: dict[str, object] = {
        "first": {"min": {"field": "timestamp"}},
        "last": {"max": {"field": "timestamp"}},
    }
    figures |= {f"sum{n}": {"sum": {"field": field.name}} for n, field in enumerate(sums)}
    total = events = 0

    def counted() -> Iterator[dict[str, Any]]:
        nonlocal total, events
        for bucket in searching.buckets(cluster, target, query, sources, figures):
            total += 1
            events += bucket["doc_count"]
            yield bucket

    def rank(bucket: dict[str, Any]) -> Any:
        if isinstance(order, str):
            return bucket["doc_count"] if order == "count" else bucket["last"]["value"]
        ranked = order if isinstance(order, tuple) else (order,)
        return sum(bucket[f"sum{sums.index(field)}"]["value"] for field in ranked)

    # It is stable, so ties stay in the order of their values. Asked for none, it would read none.
    best = heapq.nlargest(max(offset + limit, 1), counted(), key=rank)[offset : offset + limit]
    for at in range(0, len(best), _REFINED_AT_ONCE):
        _refine(cluster, target, query, sources, best[at : at + _REFINED_AT_ONCE])
    rows = [
        Group(
            tuple(
                None if key is None else mappings.to_value(key, field.type)
                for field, key in zip(by, map(bucket["key"].get, sources), strict=True)
            ),
            bucket["doc_count"],
            bucket["first"]["value"],
            bucket["last"]["value"],
            tuple(int(bucket[f"sum{n}"]["value"]) for n in range(len(sums))),
        )
        for bucket in best
    ]
    return Groups(total, rows, events)


def _refine(
    cluster: Cluster,
    target: str,
    query: object,
    sources: Mapping[str, object],
    groups: Sequence[dict[str, Any]],
) -> None:
    """`min` and `max` give milliseconds. The events in those give the microseconds."""
    by_key = {tuple(group["key"].values()): group for group in groups}
    moments = {int(group[end]["value"]) for group in groups for end in _ENDS}
    ranges = [
        {"range": {"timestamp": {"gte": at, "lt": at + 1, "format": "epoch_millis"}}}
        for at in moments
    ]
    narrowed = {"bool": {"filter": query, "should": ranges, "minimum_should_match": 1}}
    hits = {
        end: {"top_hits": {"size": 1, "sort": {"timestamp": order}, "stored_fields": "_none_"}}
        for end, order in _ENDS.items()
    }
    for group in groups:
        for end in _ENDS:
            group[end]["value"] = int(group[end]["value"]) * 1000
    for bucket in searching.buckets(cluster, target, narrowed, sources, hits):
        if chosen := by_key.get(tuple(bucket["key"].values())):
            for end in _ENDS:
                chosen[end]["value"] = bucket[end]["hits"]["hits"][0]["sort"][0] // 1000
