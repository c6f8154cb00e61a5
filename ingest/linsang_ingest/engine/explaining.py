"""The matcher's own trace of one rule: how far it came in each flow."""

from pathlib import Path
from threading import Event

import msgspec

from linsang_ingest.engine import Engine
from linsang_ingest.engine.replaying import Recording, replay, workspace
from linsang_ingest.engine.ruleset import Ruleset

MOST_FLOWS = 1000
"""The engine keeps the nearest so many."""


class Attempt(msgspec.Struct, frozen=True):
    """A flow's best try. See "Why did a rule not fire?" in docs/engine.md."""

    matched: bool
    passed: int | None = None
    """How many tests held. None if none failed."""
    flow_id: int | None = None
    timestamp: str | None = None
    src_ip: str | None = None
    src_port: int | None = None
    dest_ip: str | None = None
    dest_port: int | None = None
    proto: str | None = None
    app_proto: str | None = None
    direction: str | None = None
    failed_keyword: str | None = None
    failed_option: str | None = None
    option: int | None = None
    passed_options: tuple[int, ...] = ()
    buffer: str | None = None
    bytes_: bytes | None = msgspec.field(default=None, name="bytes")
    bytes_printable: str | None = None
    size: int | None = None
    offset: int = 0
    ranges: tuple[tuple[int, int], ...] = ()
    value: int | None = None
    suppression: int | None = None
    pass_sid: int | None = None


class Trace(msgspec.Struct, frozen=True):
    flows: list[Attempt]
    protocols: dict[str, int] = {}
    """The flows that were read, by application protocol, if they have one."""
    flows_read: int = 0


def explain(
    engine: Engine,
    ruleset: Ruleset,
    rule: tuple[int, int],
    recording: Recording,
    stop: Event,
    *,
    flow_id: int | None = None,
    suppressions: str | None = None,
    scratch: Path | None = None,
) -> Trace:
    """`rule` is a gid and a sid, and `suppressions` the text of the engine's file of them.

    With `flow_id` all packets are still read, so that thresholds count as they would. Raises
    `EngineError` and `CancelledError`.
    """
    gid, sid = rule
    arguments = ["--explain", str(sid) if gid == 1 else f"{gid}:{sid}"]
    if flow_id is not None:
        arguments += ["--explain-flow", str(flow_id)]
    with workspace(scratch) as folder:
        if suppressions is not None:
            file = folder / "suppressions.json"
            file.write_bytes(suppressions.encode())
            arguments += ["--set", f"linsang.suppressions={file}"]
        _, last = replay(engine, ruleset, recording, folder, arguments, stop)
    return msgspec.convert(last["explanation"] | {"flows_read": last["summary"]["flows"]}, Trace)
