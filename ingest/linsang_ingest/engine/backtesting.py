"""What a ruleset would have alerted on in kept packets, and at what cost. Nothing is stored."""

import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Annotated

import msgspec
from pydantic import AwareDatetime, BaseModel, Field

from linsang_ingest.engine import Engine
from linsang_ingest.engine.replaying import Progress, Recording, replay, unheard, workspace
from linsang_ingest.engine.ruleset import Ruleset

MOST_RULES = 10_000
MOST_HOSTS = 50
MOST_SAMPLES = 50
# A scan from forged addresses must not take all memory.
_MOST_COUNTED_HOSTS = 100_000
_LONGEST_MESSAGE = 200
_ALERTS = "outputs.3.eve-log"

_Count = Annotated[int, Field(ge=0, lt=2**63)]
_Short = Annotated[str, Field(max_length=64)]


class RuleYield(BaseModel):
    gid: _Count
    sid: _Count
    message: str = Field(max_length=_LONGEST_MESSAGE, description="Empty without an alert.")
    checks: _Count = Field(description="How often it got past the prefilter, and was tried.")
    matches: _Count
    alerts: _Count = Field(description="The matches that no threshold kept back.")
    cpu_seconds: float = Field(ge=0, allow_inf_nan=False)


class HostHits(BaseModel):
    address: _Short
    alerts: _Count


class Hosts(BaseModel):
    count: _Count = Field(description=f"Counted up to {_MOST_COUNTED_HOSTS:,}.")
    top: list[HostHits] = Field(max_length=MOST_HOSTS)


class Hit(BaseModel):
    timestamp: _Short
    flow_id: _Count | None
    sid: _Count
    src_ip: _Short | None
    src_port: _Count | None
    dest_ip: _Short | None
    dest_port: _Count | None
    app_proto: _Short | None
    subject: str | None = Field(
        max_length=_LONGEST_MESSAGE, description="The URL, server name or DNS name."
    )


class BacktestResult(BaseModel):
    """A sensor sends it, so each part is bounded."""

    packets: _Count
    bytes: _Count
    flows: _Count
    first_packet: AwareDatetime | None
    last_packet: AwareDatetime | None
    alerts: _Count
    rules: list[RuleYield] = Field(
        max_length=MOST_RULES, description="Those that were tried: most alerts first, then dearest."
    )
    sources: Hosts
    destinations: Hosts
    samples: list[Hit] = Field(max_length=MOST_SAMPLES, description="The first alerts.")


class _Rule(msgspec.Struct):
    gid: int
    signature_id: int
    signature: str


class _Http(msgspec.Struct):
    hostname: str = ""
    url: str = ""


class _Tls(msgspec.Struct):
    sni: str = ""


class _Question(msgspec.Struct):
    rrname: str = ""


class _Dns(msgspec.Struct):
    queries: list[_Question] = []


class _Alert(msgspec.Struct):
    timestamp: str
    alert: _Rule
    flow_id: int | None = None
    src_ip: str | None = None
    src_port: int | None = None
    dest_ip: str | None = None
    dest_port: int | None = None
    app_proto: str | None = None
    http: _Http | None = None
    tls: _Tls | None = None
    dns: _Dns | None = None

    @property
    def subject(self) -> str:
        if self.http:
            return self.http.hostname + self.http.url
        if self.dns and self.dns.queries:
            return self.dns.queries[0].rrname
        return self.tls.sni if self.tls else ""


_ALERT = msgspec.json.Decoder(_Alert)


class _Tally:
    def __init__(self, only: tuple[int, int] | None) -> None:
        self._only = only
        self.alerts = 0
        self.messages: dict[tuple[int, int], str] = {}
        self.sources: Counter[str] = Counter()
        self.destinations: Counter[str] = Counter()
        self.samples: list[Hit] = []

    def add(self, line: bytes) -> None:
        alert = _ALERT.decode(line)
        rule = alert.alert.gid, alert.alert.signature_id
        if self._only not in (None, rule):
            return
        self.alerts += 1
        self.messages[rule] = alert.alert.signature
        for hosts, address in ((self.sources, alert.src_ip), (self.destinations, alert.dest_ip)):
            if address and (len(hosts) < _MOST_COUNTED_HOSTS or address in hosts):
                hosts[address] += 1
        if len(self.samples) < MOST_SAMPLES:
            subject = alert.subject[:_LONGEST_MESSAGE] or None
            self.samples.append(Hit(**msgspec.structs.asdict(alert), sid=rule[1], subject=subject))


def backtest(
    engine: Engine,
    ruleset: Ruleset,
    source: Recording,
    stop: Event,
    on_progress: Progress = unheard,
    *,
    only: tuple[int, int] | None = None,
    scratch: Path | None = None,
) -> BacktestResult:
    """Runs at the lowest priority. Raises `EngineError` and `CancelledError`.

    `only` is the gid and sid of the one rule to report on. The rules are written under `scratch`.
    """
    tally = _Tally(only)
    with workspace(scratch) as folder, _listening(folder / "alerts", tally):
        settings = [
            "linsang.rule-stats=yes",
            f"{_ALERTS}.enabled=yes",
            f"{_ALERTS}.filename=alerts",
            f"{_ALERTS}.types.0=alert",
        ]
        arguments = [word for setting in settings for word in ("--set", setting)]
        report, last = replay(
            engine, ruleset, source, folder, arguments, stop, on_progress, humbly=True
        )
    rules = [
        RuleYield(
            **rule,
            message=tally.messages.get((rule["gid"], rule["sid"]), "")[:_LONGEST_MESSAGE],
            cpu_seconds=rule["nanoseconds"] / 1e9,
        )
        for rule in last["rule_stats"]["rules"]
        if only in (None, (rule["gid"], rule["sid"]))
    ]
    rules.sort(key=lambda rule: (-rule.alerts, -rule.cpu_seconds))
    return BacktestResult(
        packets=last["summary"]["packets"],
        bytes=last["summary"]["bytes"],
        flows=last["summary"]["flows"],
        first_packet=report.first_packet,
        last_packet=report.last_packet,
        alerts=tally.alerts,
        rules=rules[:MOST_RULES],
        sources=top_hosts(tally.sources),
        destinations=top_hosts(tally.destinations),
        samples=tally.samples,
    )


def top_hosts(hosts: Counter[str]) -> Hosts:
    top = [HostHits(address=address, alerts=n) for address, n in hosts.most_common(MOST_HOSTS)]
    return Hosts(count=len(hosts), top=top)


@contextmanager
def _listening(pipe: Path, tally: _Tally) -> Iterator[None]:
    """Counts the alerts that are written to `pipe`. In a file, a noisy rule's could fill a disk."""
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    # The pipe ends when its last writer has left, so one is there before the engine comes.
    writer = os.open(pipe, os.O_WRONLY)
    os.set_blocking(reader, True)

    def listen() -> None:
        with os.fdopen(reader, "rb") as lines:
            for line in lines:
                if line.endswith(b"\n"):  # A killed engine leaves half a line.
                    tally.add(line)

    with ThreadPoolExecutor(1, "backtest-alerts") as thread:
        listening = thread.submit(listen)
        try:
            yield
        finally:
            os.close(writer)
            listening.result()
