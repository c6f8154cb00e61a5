"""Events and investigations as lines of text. Nothing from the wire may steer the terminal."""

import json
from collections.abc import Iterator
from typing import Any

from linsang.client.models import Event, Investigation
from linsang.client.searches import EventGroup

_SUMMARIES = {
    "alert": ("alert.signature_id", "alert.signature"),
    "anomaly": ("anomaly.event",),
    "dns": ("dns.type", "dns.queries.rrtype", "dns.queries.rrname", "dns.rcode"),
    "fileinfo": ("fileinfo.filename", "fileinfo.size", "fileinfo.sha256"),
    "flow": ("proto", "app_proto", "flow.state"),
    "http": ("http.http_method", "http.hostname", "http.url", "http.status"),
    "ssh": ("ssh.client.software_version", "ssh.server.software_version"),
    "tls": ("tls.version", "tls.sni"),
}


def visible(text: object) -> str:
    """Spells out control characters, and those that are invisible or turn the text around."""
    return "".join(char if char.isprintable() else f"\\u{{{ord(char):x}}}" for char in str(text))


def as_json(value: object) -> str:
    """One line of printable ASCII."""
    return json.dumps(value, separators=(",", ":"))


def event_line(event: Event) -> str:
    kind = str(event.get("event_type"))
    ends = " -> ".join(filter(None, (_endpoint(event, side) for side in ("src", "dest"))))
    summary = " ".join(
        str(value) for path in _SUMMARIES.get(kind, ()) for value in _at(event, path.split("."))
    )
    return visible(f"{event.get('timestamp')}  {kind:<8} {ends}  {summary}".rstrip())


def group_line(group: EventGroup) -> str:
    values = "  ".join("-" if value is None else str(value) for value in group.values)
    return visible(f"{group.count:>10,}  {values}")


def investigation_lines(investigation: Investigation) -> Iterator[str]:
    counts = ", ".join(f"{count:,} {kind}" for kind, count in investigation.counts.items())
    facts = {
        "Name": investigation.name,
        "State": investigation.state,
        "Packets": investigation.packets is not None and f"{investigation.packets:,}",
        "Events": counts,
        "HOME_NET": investigation.home_net,
    }
    for name, value in facts.items():
        if value:
            yield f"{name:<9}{visible(value)}"
    for warning in investigation.warnings:
        yield f"Warning  {visible(warning)}"
    if fitting := investigation.suggested_home_net:
        yield f"Warning  No address in it is in HOME_NET. Try --home-net '{visible(fitting)}'."


def _endpoint(event: Event, side: str) -> str:
    address, port = str(event.get(f"{side}_ip", "")), event.get(f"{side}_port")
    if port is None:
        return address
    return f"[{address}]:{port}" if ":" in address else f"{address}:{port}"


def _at(value: Any, path: list[str]) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _at(item, path)
    elif not path:
        yield value
    elif isinstance(value, dict) and path[0] in value:
        yield from _at(value[path[0]], path[1:])
