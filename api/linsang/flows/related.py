"""The records of other flows that explain one: the lookup before it, and its neighbours."""

from datetime import timedelta
from ipaddress import ip_address
from typing import Any

from linsang.events.schemas import EventPage
from linsang.flows.schemas import Flow
from linsang_ingest import times
from linsang_ingest.query import parse
from linsang_ingest.stores import Order, Selection, Store

_LOOKUP_LASTS = timedelta(hours=1)
_NEARBY = timedelta(minutes=5)
_EACH_WAY = 5


def related(store: Store, investigation: str | None, flow: Flow) -> EventPage:
    try:
        client, server = ip_address(flow.src_ip or ""), ip_address(flow.dest_ip or "")
    except ValueError:
        return EventPage(total=0, items=[], next=None)
    own = Selection(investigation, parse(f"flow_id:{flow.flow_id}"))
    start = times.from_datetime(flow.start) if flow.start else (store.span(own) or (0, 0))[0]

    def nearest(query: str, reach: timedelta, most: int) -> list[dict[str, Any]]:
        """Before the flow's start if `reach` is negative."""
        end = start + reach // timedelta(microseconds=1)
        condition = parse(f"{query} -flow_id:{flow.flow_id}")
        if end < start:
            before = Selection(investigation, condition, max(end, times.EARLIEST), start)
            return store.search(before, Order.DESCENDING, most).events[::-1]
        after = Selection(investigation, condition, start + 1, min(end, times.LATEST))
        return store.search(after, Order.ASCENDING, most).events

    answers = " OR ".join(f'dns.answers.rdata:"{form}"' for form in {server, server.exploded})
    lookups = f'event_type:dns ip:"{client}" ({answers})'
    kinds = " OR ".join(f"event_type:{kind}" for kind in ("http", "tls", "ssh"))
    neighbours = f'src_ip:"{client}" dest_ip:"{server}" ({kinds})'
    items = [
        *nearest(lookups, -_LOOKUP_LASTS, 1),
        *nearest(neighbours, -_NEARBY, _EACH_WAY),
        *nearest(neighbours, _NEARBY, _EACH_WAY),
    ]
    return EventPage(total=len(items), items=items, next=None)
