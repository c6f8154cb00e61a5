"""The client's methods for rules: finding and tuning them, their feeds, and the rulesets."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, convert

from linsang.client.connection import Connection

_File = str | os.PathLike[str]
Selection = int | Iterable[int | tuple[int, int]] | Mapping[str, Any]
"""A sid; several sids or (gid, sid) pairs; or the filters of `rules`, for all that match."""


class Rule(Struct, frozen=True):
    gid: int
    sid: int
    rev: int
    message: str
    text: str
    action: str
    state: str
    why: str
    origin: str
    source: str
    source_name: str
    category: str
    classtype: str | None
    hits: int
    cpu_seconds: float
    last_hit: datetime | None


class Reason(Struct, frozen=True):
    effect: str
    sentence: str
    file: str | None
    line: int | None
    text: str | None
    adjustment: int | None
    flowbit: str | None
    needed_by: dict[str, int] | None


class RuleDetail(Rule, frozen=True):
    original_text: str
    metadata: list[str]
    checks: int
    reasons: list[Reason]


class RuleFix(Struct, frozen=True):
    length: int
    text: str


class RuleFault(Struct, frozen=True):
    file: str | None
    line: int
    column: int
    message: str
    fix: RuleFix | None = None


class RuleChanges(Struct, frozen=True):
    added: int
    replaced: int
    unchanged: int
    commented: int
    errors: list[RuleFault]
    ruleset: int


class Totals(Struct, frozen=True):
    read: int
    running: int
    silent: int
    disabled: int
    superseded: int
    rejected: int
    newly_rejected: int
    added: int
    changed: int
    removed: int
    unchanged: int


class RulesetReport(Struct, frozen=True):
    number: int
    created_at: datetime
    author: str | None
    summary: str
    digest: str
    totals: Totals
    notes: list[str]


class RuleChange(Struct, frozen=True):
    kind: str
    gid: int | None
    sid: int | None
    message: str
    before: str | None
    after: str | None
    reason: str | None
    fault: RuleFault | None


class Deployment(Struct, frozen=True):
    deployed: bool
    ruleset: RulesetReport


class LineProblem(Struct, frozen=True):
    file: str
    line: int
    message: str


class TuningDeployment(Deployment, frozen=True):
    problems: list[LineProblem]


class Adjustment(Struct, frozen=True):
    id: int
    change: dict[str, Any]
    description: str
    rules: int
    matching: dict[str, Any] | None
    note: str
    author: str
    created_at: datetime


class AdjustmentDeployment(Deployment, frozen=True):
    adjustment: Adjustment
    silent: int


class Variables(Struct, frozen=True):
    address_groups: dict[str, str]
    port_groups: dict[str, str]
    sensors: dict[str, dict[str, str]]
    default_address_groups: dict[str, str]
    default_port_groups: dict[str, str]


class Rules:
    """Each method that changes something deploys a ruleset."""

    _connection: Connection

    def rules(self, words: str = "", **filters: Any) -> Iterator[Rule]:
        """`filters` are those of `GET /rules`, such as `state="disabled"` or `sort="hits"`."""
        found = self._connection.items("/rules", {"q": words, **filters})
        return (convert(item, Rule) for item in found)

    def rule(self, sid: int, gid: int = 1) -> RuleDetail:
        """With the reasons why it is on or off."""
        answer = self._connection.request("GET", f"/rules/{sid:d}", params={"gid": gid})
        return convert(answer, RuleDetail)

    def add_rules(self, text: str) -> RuleChanges:
        """Stores all of them as local rules, or none."""
        new = {"text": text, "skip_invalid": False}
        return convert(self._connection.request("POST", "/rules", json=new), RuleChanges)

    def import_rules(self, file: _File) -> RuleChanges:
        """Stores the good rules of a file or an archive as local rules, and lists the others."""
        with Path(file).open("rb") as opened:
            answer = self._connection.request("POST", "/rules/import", files={"file": opened})
        return convert(answer, RuleChanges)

    def validate_rules(self, text: str) -> list[RuleFault]:
        answer = self._connection.request("POST", "/rules/validate", json={"text": text})
        return convert(answer["errors"], list[RuleFault])

    def delete_rule(self, sid: int, gid: int = 1) -> None:
        self._connection.request("DELETE", f"/rules/{sid:d}", params={"gid": gid})

    def enable_rules(self, which: Selection, note: str = "") -> AdjustmentDeployment:
        return self._adjust(which, note, kind="enable")

    def disable_rules(self, which: Selection, note: str = "") -> AdjustmentDeployment:
        return self._adjust(which, note, kind="disable")

    def set_action(
        self, which: Selection, action: Literal["alert", "drop", "reject", "pass"], note: str = ""
    ) -> AdjustmentDeployment:
        return self._adjust(which, note, kind="action", action=action)

    def modify_rules(
        self, which: Selection, find: str, replace: str, *, regex: bool = False, note: str = ""
    ) -> AdjustmentDeployment:
        return self._adjust(which, note, kind="modify", find=find, replace=replace, regex=regex)

    def set_threshold(
        self,
        which: Selection,
        *,
        count: int,
        seconds: int,
        type: Literal["limit", "threshold", "both"] = "limit",
        track: str = "by_src",
        note: str = "",
    ) -> AdjustmentDeployment:
        rate = {"type": type, "track": track, "count": count, "seconds": seconds}
        return self._adjust(which, note, kind="threshold", **rate)

    def adjustments(self) -> list[Adjustment]:
        return convert(list(self._connection.items("/tuning/adjustments", {})), list[Adjustment])

    def remove_adjustment(self, id: int) -> Deployment:
        answer = self._connection.request("DELETE", f"/tuning/adjustments/{id:d}")
        return convert(answer, Deployment)

    def import_tuning(self, *files: _File) -> TuningDeployment:
        """Any of suricata-update's four files and threshold.config, or a zip of them."""
        parts = [("file", (Path(file).name, Path(file).read_bytes())) for file in files]
        answer = self._connection.request("POST", "/tuning/import", files=parts)
        return convert(answer, TuningDeployment)

    def export_tuning(self, zip: _File) -> None:
        Path(zip).write_bytes(self._connection.request("GET", "/tuning/export"))

    def variables(self) -> Variables:
        return convert(self._connection.request("GET", "/variables"), Variables)

    def set_variable(
        self, name: str, value: str | None, *, sensor: str | None = None, ports: bool = False
    ) -> Deployment:
        """None brings its default back. `ports` is only needed for a new name."""
        now = self.variables()
        ports = ports or name in now.default_port_groups | now.port_groups
        groups = now.port_groups if ports else now.address_groups
        (now.sensors.setdefault(sensor, {}) if sensor else groups)[name] = value or ""
        new = {key: getattr(now, key) for key in ("address_groups", "port_groups", "sensors")}
        return convert(self._connection.request("PUT", "/variables", json=new), Deployment)

    def rulesets(self) -> Iterator[RulesetReport]:
        """Newest first."""
        return (convert(item, RulesetReport) for item in self._connection.items("/rulesets", {}))

    def ruleset_changes(self, number: int, kind: str | None = None) -> Iterator[RuleChange]:
        """`kind` is `added`, `changed`, `removed` or `rejected`."""
        found = self._connection.items(f"/rulesets/{number:d}/changes", {"kind": kind})
        return (convert(item, RuleChange) for item in found)

    def ruleset_text(self, number: int) -> str:
        """The rules that it runs."""
        return bytes(self._connection.request("GET", f"/rulesets/{number:d}/rules") or b"").decode()

    def roll_back(self, to: int) -> Deployment:
        return convert(self._connection.request("POST", f"/rulesets/{to:d}/rollback"), Deployment)

    def _adjust(self, which: Selection, note: str, **change: object) -> AdjustmentDeployment:
        new: dict[str, object] = {"change": change, "note": note}
        if isinstance(which, Mapping):
            new["matching"] = dict(which)
        else:
            ids = [which] if isinstance(which, int) else which
            pairs: Sequence[tuple[int, int]] = [
                (1, id) if isinstance(id, int) else id for id in ids
            ]
            new["rules"] = [{"gid": gid, "sid": sid} for gid, sid in pairs]
        answer = self._connection.request("POST", "/tuning/adjustments", json=new)
        return convert(answer, AdjustmentDeployment)
