"""Searches that answer in full or fail."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from linsang_ingest.stores import StoreError
from linsang_ingest.stores.cancellation import CURRENT, interruptible
from linsang_ingest.stores.elasticsearch.cluster import BusyError, Cluster, RefusedError

_PAUSES_SECONDS = (0.1, 0.2, 0.4, 0.8, 1.6)
_BUCKETS_AT_ONCE = 10_000


def search(cluster: Cluster, target: str, **body: object) -> Any:
    caller = CURRENT.get()
    with interruptible(lambda: _cancel(cluster, caller.id) if caller else None):
        return _search(cluster, target, body)


def _cancel(cluster: Cluster, caller: str) -> None:
    with suppress(StoreError):
        running = cluster.request("GET", "/_tasks", actions="*/search", group_by="none")
        for task in running.get("tasks", []):
            if task.get("headers", {}).get("X-Opaque-Id") == caller:
                cluster.request("POST", f"/_tasks/{task['node']}:{task['id']}/_cancel")


def _search(cluster: Cluster, target: str, body: object) -> Any:
    whole = {"ignore_unavailable": "true", "allow_partial_search_results": "false"}
    # A search fails while a new index has no shard yet, and if an index is removed under it.
    for pause in _PAUSES_SECONDS:
        try:
            return cluster.request("POST", f"/{target}/_search", body, **whole)
        except BusyError:
            pass
        except RefusedError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
        time.sleep(pause)
    return cluster.request("POST", f"/{target}/_search", body, **whole)


def buckets(
    cluster: Cluster,
    target: str,
    query: object,
    sources: Mapping[str, object],
    figures: Mapping[str, object] | None = None,
) -> Iterator[dict[str, Any]]:
    """Every combination of the sources' values, with its exact count, in the values' order."""
    composite = {"size": _BUCKETS_AT_ONCE, "sources": [{n: s} for n, s in sources.items()]}
    wanted = {"all": {"composite": composite, "aggs": figures or {}}}
    while True:
        found = search(cluster, target, query=query, size=0, aggs=wanted)
        page = found.get("aggregations", {}).get("all", {"buckets": []})
        yield from page["buckets"]
        if len(page["buckets"]) < _BUCKETS_AT_ONCE:
            return
        composite["after"] = page["after_key"]
