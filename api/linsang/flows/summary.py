"""What a flow's records say about it."""

from datetime import datetime
from http import HTTPStatus
from typing import Any, TypeVar

from linsang.flows.schemas import Flow, Traffic
from linsang.problems import ProblemError
from linsang_ingest import times
from linsang_ingest.fields import named
from linsang_ingest.query import parse
from linsang_ingest.stores import Order, Selection, Store

T = TypeVar("T")

_COUNTERS = ("pkts_toserver", "pkts_toclient", "bytes_toserver", "bytes_toclient")


def summarise(store: Store, investigation: str | None, flow_id: int) -> Flow:
    def selection(query: str) -> Selection:
        return Selection(investigation, parse(f"flow_id:{flow_id} {query}"))

    counts = {str(kind): n for kind, n in store.top(selection(""), named("event_type"), 100).values}
    # The records that best tell the client from the server come first.
    ended = "flow" in counts
    best = next((kind for kind in ("flow", "alert", "http", "tls", "ssh") if kind in counts), "*")
    records = store.search(selection(f"event_type:{best}"), Order.ASCENDING, 1).events
    if not records:
        raise ProblemError(
            HTTPStatus.NOT_FOUND,
            "No record has that flow_id. It may be in an investigation, or past retention.",
        )
    record = records[0]
    flow = _typed(record, "flow", dict) or {}
    ends = flow if "src_ip" in flow else record
    # A file's record names its sender first.
    reverse = record["event_type"] == "fileinfo" and record.get("direction") == "to_client"
    client, server = ("dest", "src") if reverse else ("src", "dest")
    counters = (_typed(flow, name, int) or 0 for name in _COUNTERS)
    return Flow(
        flow_id=flow_id,
        src_ip=_typed(ends, f"{client}_ip", str),
        src_port=_typed(ends, f"{client}_port", int),
        dest_ip=_typed(ends, f"{server}_ip", str),
        dest_port=_typed(ends, f"{server}_port", int),
        proto=_typed(record, "proto", str),
        app_proto=_typed(record, "app_proto", str),
        community_id=_typed(record, "community_id", str),
        sensor=None if investigation else _typed(record, "host", str),
        start=_time(flow, "start"),
        end=_time(flow, "end") if ended else None,
        state=_typed(flow, "state", str),
        traffic=Traffic(**dict(zip(Traffic.model_fields, counters, strict=True)))
        if ended
        else None,
        counts=counts,
    )


def _typed(record: dict[str, Any], key: str, kind: type[T]) -> T | None:
    """An uploaded log may hold anything under any key."""
    value = record.get(key)
    return value if isinstance(value, kind) else None


def _time(record: dict[str, Any], key: str) -> datetime | None:
    try:
        return times.to_datetime(times.parse(_typed(record, key, str) or ""))
    except ValueError:
        return None
