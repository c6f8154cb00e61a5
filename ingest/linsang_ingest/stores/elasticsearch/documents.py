"""From a line to the document that is stored for it, and back.

A document is the line's own bytes. They are only skimmed, for the three values that decide where
it goes. A record that the cluster cannot take as it is gets a stand-in, which holds the fields that
do fit, and the whole record as text in `linsang.original`.
"""

import hashlib
import json
from typing import Any

import msgspec

from linsang_ingest import times
from linsang_ingest.stores.elasticsearch import mappings

_LONGEST_ID = 512
# What this store keeps under `linsang`, and so cannot take from a record.
_OUR_KEYS = frozenset(("original", "either", "rejected"))
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class NoEventError(ValueError):
    """A line is no event. The message is the reason, in the same words in every store."""


class _Skimmed(msgspec.Struct, gc=False):
    timestamp: Any = None
    event_type: Any = None
    linsang: Any = msgspec.UNSET


class Event(msgspec.Struct, gc=False):
    identity: str
    time: int
    type: str
    document: bytes


_skim = msgspec.json.Decoder(_Skimmed).decode


def read(line: bytes, fallback_identity: str) -> Event:
    """Raises `NoEventError`."""
    try:
        if not line.isascii() or b"\\u" in line or not line.startswith(b"{"):
            # Skimming does not look inside the strings that it passes over.
            msgspec.json.decode(line)
        skimmed = _skim(line)
    except msgspec.ValidationError:
        raise NoEventError("no event_type") from None
    except _UNREADABLE:
        raise NoEventError("not JSON in UTF-8") from None
    if not isinstance(skimmed.event_type, str):
        raise NoEventError("no event_type")
    try:
        time = times.parse(skimmed.timestamp)
    except (TypeError, ValueError):
        time = -1
    if not times.EARLIEST <= time <= mappings.LATEST_NANOS:
        raise NoEventError("no valid timestamp")

    event = Event(fallback_identity, time, skimmed.event_type, line)
    match skimmed.linsang:
        case {"id": str(identity), **others} if identity:
            event.identity = identity
            if others and not _OUR_KEYS.isdisjoint(others):
                event.document = stand_in(event, line)
        case msgspec.UNSET:
            added = msgspec.json.encode(fallback_identity)
            event.document = b'%b,"linsang":{"id":%b}}' % (line.rstrip()[:-1], added)
        case _:
            event.document = stand_in(event, line)
    return event


def stand_in(event: Event, line: bytes) -> bytes:
    """Raises `NoEventError`."""
    try:
        record = msgspec.json.decode(line)
    except _UNREADABLE:
        raise NoEventError("not JSON in UTF-8") from None
    added = record.get("linsang")
    record["linsang"] = (added if isinstance(added, dict) else {}) | {"id": event.identity}
    document = mappings.fitting(record)
    document["timestamp"] = times.to_datetime(event.time).isoformat()
    document["linsang"] = {"id": event.identity, "original": msgspec.json.encode(record).decode()}
    return msgspec.json.encode(document)


def to_record(document: dict[str, Any]) -> dict[str, Any]:
    original = document.get("linsang", {}).get("original")
    return json.loads(original) if original else document


def document_id(identity: str) -> str:
    """One `_id` that is too long would fail a whole bulk request."""
    if len(identity) * 4 <= _LONGEST_ID or len(identity.encode()) <= _LONGEST_ID:
        return identity
    return hashlib.sha256(identity.encode()).hexdigest()
