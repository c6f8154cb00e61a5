"""How much room the cluster has, by its own figures."""

import re
from collections.abc import Mapping

from linsang_ingest.stores.elasticsearch.cluster import Cluster
from linsang_ingest.stores.upkeep import Disk

_DISK = "cluster.routing.allocation.disk"
_BYTES = re.compile(r"([0-9.]+)\s*([kmgtp]?)b?")


def read_disk(cluster: Cluster) -> Disk:
    """Of all the data nodes together. Room ends at the high watermark, where new indices fail."""
    wanted = "nodes.*.fs.total"
    nodes = cluster.request("GET", "/_nodes/data:true/stats/fs", filter_path=wanted)
    levels = cluster.request(
        "GET",
        "/_cluster/settings",
        include_defaults="true",
        flat_settings="true",
        filter_path="*." + _DISK.replace(".", "\\.") + "*",
    )
    settings: dict[str, str] = {}
    for level in ("defaults", "persistent", "transient"):
        settings |= levels.get(level, {})
    size = free = 0
    for node in nodes.get("nodes", {}).values():
        total = node["fs"]["total"]
        kept_free = _kept_free(settings, total["total_in_bytes"])
        size += total["total_in_bytes"]
        free += total["available_in_bytes"] - kept_free
    return Disk(size, free)


def _kept_free(settings: Mapping[str, str], size: int) -> int:
    if settings[f"{_DISK}.threshold_enabled"] != "true":
        return 0
    mark = settings[f"{_DISK}.watermark.high"].strip().lower()
    if mark[-1].isalpha():
        return _bytes(mark)
    used = float(mark[:-1]) / 100 if mark.endswith("%") else float(mark)
    most = _bytes(settings.get(f"{_DISK}.watermark.high.max_headroom", "").lower())
    return min(round(size * (1 - used)), most or size)


def _bytes(text: str) -> int:
    """0 for `-1`, which stands for no limit."""
    found = _BYTES.fullmatch(text)
    return int(float(found[1]) * 1024 ** " kmgtp".index(found[2] or " ")) if found else 0
