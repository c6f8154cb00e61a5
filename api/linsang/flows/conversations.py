"""Who talked to whom, counted as `tshark -z conv,tcp` and `-z conv,udp` count.

A TCP conversation is a connection. A UDP one is all the flows from one address and port to another.
The store ranks them; only those on the page are then read for their times.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from linsang.flows.records import flows_in, narrowed
from linsang.flows.schemas import Conversation, ConversationOrder, ConversationPage, Transport
from linsang.paging import write_cursor
from linsang_ingest import times
from linsang_ingest.fields import Field, named
from linsang_ingest.stores import GroupOrder, Selection, Store

_ENDS = named("src_ip", "src_port", "dest_ip", "dest_port")
_DETAILS = named("flow.start", "flow.end", "flow_id", "app_proto")
_PACKETS = named("flow.pkts_toserver", "flow.pkts_toclient")
_BYTES = named("flow.bytes_toserver", "flow.bytes_toclient")
_ORDERS: dict[ConversationOrder, GroupOrder] = {
    ConversationOrder.PACKETS: _PACKETS,
    ConversationOrder.PACKETS_TO_SERVER: _PACKETS[0],
    ConversationOrder.PACKETS_TO_CLIENT: _PACKETS[1],
    ConversationOrder.BYTES: _BYTES,
    ConversationOrder.BYTES_TO_SERVER: _BYTES[0],
    ConversationOrder.BYTES_TO_CLIENT: _BYTES[1],
    ConversationOrder.LATEST: "latest",
}
_COMPLETE = " ".join(f"{field.name}:*" for field in (*_ENDS, *_DETAILS[:2]))


def conversations(
    store: Store,
    selection: Selection,
    transport: Transport,
    order: ConversationOrder,
    limit: int,
    offset: int,
) -> ConversationPage:
    flows = flows_in(selection, f"proto:{transport} {_COMPLETE}")
    by = (*_ENDS, *named("flow_id")) if transport is Transport.TCP else _ENDS
    groups = store.group(flows, by, (*_PACKETS, *_BYTES), _ORDERS[order], limit, offset)

    details: defaultdict[tuple[Any, ...], list[Any]] = defaultdict(list)
    if groups.rows:
        first, last = min(row.first for row in groups.rows), max(row.last for row in groups.rows)
        nearby = replace(flows, start=first, end=last)
        wanted = {row.values for row in groups.rows}
        for row in store.scan(narrowed(nearby, _any_of(by, wanted)), (*by, *_DETAILS)):
            if (key := row[: len(by)]) in wanted:
                details[key].append(row[len(by) :])

    # Retention may have taken a conversation between the two questions.
    items = [
        _describe(row.values, row.sums, found)
        for row in groups.rows
        if (found := details[row.values])
    ]
    end = offset + limit
    following = write_cursor(end) if offset < end < groups.total else None
    return ConversationPage(total=groups.total, items=items, next=following)


def _any_of(by: tuple[Field, ...], keys: set[tuple[Any, ...]]) -> str:
    """A query that the groups' records meet, and few others."""
    terms = []
    for field, values in zip(by, map(set, zip(*keys, strict=True)), strict=True):
        if field.name in ("src_ip", "src_port") and None not in values:
            terms.append(" OR ".join(f'{field.name}:"{value}"' for value in values))
    return " ".join(f"({term})" for term in terms)


def _describe(key: Any, sums: Any, flows: list[Any]) -> Conversation:
    flows.sort(key=lambda flow: flow[0])
    return Conversation(
        src_ip=key[0],
        src_port=key[1],
        dest_ip=key[2],
        dest_port=key[3],
        packets_to_server=sums[0],
        packets_to_client=sums[1],
        bytes_to_server=sums[2],
        bytes_to_client=sums[3],
        start=times.to_datetime(flows[0][0]),
        end=times.to_datetime(max(flow[1] for flow in flows)),
        flows=len(flows),
        flow_id=flows[0][2],
        app_proto=next((flow[3] for flow in flows if flow[3] not in (None, "failed")), None),
    )
