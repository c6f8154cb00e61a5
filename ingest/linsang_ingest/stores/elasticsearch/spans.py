"""How long the index is that each hour's events go to.

An event that is sent again must meet its twin, whichever indexer has it. So the first to write for
an hour records that hour's span in the cluster, once and for all, and the others follow it.
"""

from http import HTTPStatus

from linsang_ingest.stores.elasticsearch.cluster import Cluster, RefusedError
from linsang_ingest.stores.elasticsearch.indices import Indices

SPANS = (6 * 3600, 3600, 900, 300)
"""In seconds. The longest keeps months of a quiet link within a node's 1,000 shards."""


class Spans:
    def __init__(self, cluster: Cluster, indices: Indices) -> None:
        self._cluster = cluster
        self._index = indices.spans
        self._settled: dict[int, int] = {}

    def of_hour(self, hour: int) -> int:
        """`hour` counts from 1970."""
        if hour not in self._settled:
            self._settled[hour] = self._read(str(hour)) or self._settle(hour)
        return self._settled[hour]

    def want(self, seconds: int) -> None:
        """For the hours that nothing has been written for yet."""
        if seconds != self._wanted():
            self._cluster.request("PUT", f"/{self._index}/_doc/wanted", {"seconds": seconds})

    def forget(self) -> None:
        self._settled = {}

    def _wanted(self) -> int:
        return self._read("wanted") or SPANS[0]

    def _settle(self, hour: int) -> int:
        seconds = self._wanted()
        try:
            self._cluster.request("PUT", f"/{self._index}/_create/{hour}", {"seconds": seconds})
        except RefusedError as error:
            if error.status == HTTPStatus.CONFLICT and (theirs := self._read(str(hour))):
                return theirs
            raise
        return seconds

    def _read(self, name: str) -> int | None:
        found = self._cluster.find(f"/{self._index}/_doc/{name}")
        return int(found["_source"]["seconds"]) if found else None
