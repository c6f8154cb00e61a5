"""What the records say about one address."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address
from typing import Any

from linsang.flows.records import flows_in, narrowed
from linsang.flows.schemas import (
    Host,
    HostAlert,
    HostAlertPage,
    HostName,
    HostNamePage,
    HostService,
    HostServicePage,
    NameSource,
    Peer,
    PeerPage,
)
from linsang_ingest import times
from linsang_ingest.fields import named
from linsang_ingest.stores import Order, Selection, Store

Address = IPv4Address | IPv6Address

_NAMES_A_SOURCE = 100
_ANNOUNCEMENTS = 200
# A reset alone, with or without an ACK, is a closed port's answer.
_ANSWERED = "proto:* dest_port:* flow.bytes_toclient>0 -tcp.tcp_flags_tc:14 -tcp.tcp_flags_tc:04"


@dataclass(frozen=True)
class _Role:
    own: str
    other: str
    sent: str
    received: str


_CLIENT = _Role("src_ip", "dest_ip", "flow.bytes_toserver", "flow.bytes_toclient")
_SERVER = _Role("dest_ip", "src_ip", "flow.bytes_toclient", "flow.bytes_toserver")


def describe(store: Store, selection: Selection, address: Address, limit: int) -> Host:
    def usage(role: _Role, query: str, *by: str) -> tuple[int, list[tuple[Any, dict[str, int]]]]:
        flows = flows_in(selection, f'{role.own}:"{address}" {query}')
        groups = store.group(flows, named(*by), named(role.sent, role.received), "count", limit)
        return groups.total, [
            (
                row.values,
                {"flows": row.count, "bytes_sent": row.sums[0], "bytes_received": row.sums[1]},
            )
            for row in groups.rows
        ]

    def peers(role: _Role) -> PeerPage:
        total, rows = usage(role, f"{role.other}:*", role.other)
        items = [Peer(address=other, **used) for (other,), used in rows]
        return PeerPage(total=total, items=items, next=None)

    def services(role: _Role) -> HostServicePage:
        total, rows = usage(role, _ANSWERED, "proto", "dest_port", "app_proto")
        items = [
            HostService(proto=proto, port=port, app_proto=app_proto, **used)
            for (proto, port, app_proto), used in rows
        ]
        return HostServicePage(total=total, items=items, next=None)

    totals = Counter[str](flows=0, bytes_sent=0, bytes_received=0)
    for role in (_CLIENT, _SERVER):
        for _, used in usage(role, "", role.own)[1]:
            totals.update(used)
    involved = narrowed(selection, f'ip:"{address}"')
    span = store.span(involved)
    return Host(
        address=str(address),
        first_seen=times.to_datetime(span[0]) if span else None,
        last_seen=times.to_datetime(span[1]) if span else None,
        servers=peers(_CLIENT),
        clients=peers(_SERVER),
        offers=services(_SERVER),
        uses=services(_CLIENT),
        alerts=_alerts(store, involved, limit),
        **totals,
    )


def names(store: Store, selection: Selection, address: Address) -> HostNamePage:
    found: defaultdict[str, Counter[NameSource]] = defaultdict(Counter)
    for source, name, count in _sightings(store, selection, address):
        name = name.lower().removesuffix(".")
        is_address = name.strip("[]") in (str(address), address.exploded)
        # A delegated reverse zone answers with an alias first (RFC 2317).
        if name and not is_address and not name.endswith((".in-addr.arpa", ".ip6.arpa")):
            found[name][source] += count
    ranked = sorted(found, key=lambda name: (-found[name].total(), name))
    items = [HostName(name=name, sources=found[name]) for name in ranked]
    return HostNamePage(total=len(items), items=items, next=None)


def _sightings(
    store: Store, selection: Selection, address: Address
) -> Iterator[tuple[NameSource, str, int]]:
    answers = " OR ".join(f'dns.answers.rdata:"{form}"' for form in {address, address.exploded})
    for source, query, field in (
        (NameSource.DNS, f"event_type:dns ({answers})", "dns.queries.rrname"),
        (
            NameSource.REVERSE_DNS,
            f'event_type:dns dns.queries.rrname:"{address.reverse_pointer}"',
            "dns.answers.rdata",
        ),
        (NameSource.HTTP, f'event_type:http dest_ip:"{address}"', "http.hostname"),
        (NameSource.TLS, f'event_type:tls dest_ip:"{address}"', "tls.sni"),
    ):
        ranking = store.top(narrowed(selection, query), named(field), _NAMES_A_SOURCE)
        yield from ((source, str(name), count) for name, count in ranking.values)

    # A host also announces its services, and a proxy other hosts. Its own name has its address.
    announcements = narrowed(selection, f'event_type:mdns src_ip:"{address}"')
    for event in store.search(announcements, Order.DESCENDING, _ANNOUNCEMENTS).events:
        for section in ("answers", "additionals"):
            records = mdns.get(section) if isinstance(mdns := event.get("mdns"), dict) else None
            for record in records if isinstance(records, list) else ():
                if isinstance(record, dict) and address.exploded in map(record.get, ("a", "aaaa")):
                    yield NameSource.MDNS, str(record.get("rrname", "")), 1


def _alerts(store: Store, involved: Selection, limit: int) -> HostAlertPage:
    by = named("alert.signature_id", "alert.signature", "alert.severity")
    groups = store.group(narrowed(involved, "event_type:alert"), by, (), "count", limit)
    items = [
        HostAlert.model_validate(
            dict(zip(("sid", "signature", "severity"), row.values, strict=True))
            | {"count": row.count, "last": times.to_datetime(row.last)}
        )
        for row in groups.rows
    ]
    return HostAlertPage(total=groups.total, items=items, next=None)
