"""The alert inbox and triage."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct, convert

from linsang.client.connection import Connection
from linsang.client.models import Event
from linsang.client.selection import Time, selection

State = Literal["inbox", "escalated", "archived"]
Kind = Literal["archive", "escalate", "resolve", "restore", "comment"]


class TriageAction(Struct, frozen=True):
    id: int
    kind: str
    actor: str
    time: datetime
    comment: str | None
    alerts: int
    groups: int
    query: str | None


class AlertGroup(Struct, frozen=True):
    sid: int | None
    src_ip: str | None
    dest_ip: str | None
    signature: str
    severity: int | None
    count: int
    first: datetime
    last: datetime
    comments: int
    escalation: TriageAction | None


class KeptEvidence(Struct, frozen=True):
    id: int
    alerts: list[Event]
    records: list[Event]
    packets_size: int | None
    packets_problem: str | None


class GroupDetail(Struct, frozen=True):
    alerts: list[Event]
    history: list[TriageAction]
    evidence: KeptEvidence | None


class Alerts:
    _connection: Connection

    def alerts(
        self,
        query: str = "",
        *,
        state: State = "inbox",
        sort: Literal["latest", "count"] = "latest",
        investigation: str | None = None,
        start: Time = None,
        end: Time = None,
    ) -> list[AlertGroup]:
        """By rule, source and destination. A list, as acting on one would shift later pages."""
        params = selection(query, investigation, start, end) | {"state": state, "sort": sort}
        return convert(list(self._connection.items("/alerts", params)), list[AlertGroup])

    def alert_group(
        self, group: AlertGroup, *, state: State = "inbox", investigation: str | None = None
    ) -> GroupDetail:
        params = _key(group) | {"state": state, "investigation": investigation}
        return convert(self._connection.request("GET", "/alerts/group", params=params), GroupDetail)

    def triage(
        self, kind: Kind, *groups: AlertGroup, comment: str = "", investigation: str | None = None
    ) -> TriageAction:
        """Acts on all of these groups' alerts that have arrived by now."""
        return self._act(kind, comment, investigation, groups=[_key(group) for group in groups])

    def triage_all(
        self,
        kind: Kind,
        query: str,
        *,
        state: State = "inbox",
        comment: str = "",
        investigation: str | None = None,
        start: Time = None,
        end: Time = None,
    ) -> TriageAction:
        """Acts on all that `alerts` lists when it is given the same."""
        matching = selection(query, None, start, end) | {"state": state}
        del matching["investigation"]
        return self._act(kind, comment, investigation, matching=matching)

    def undo(self, action: TriageAction) -> None:
        self._connection.request("DELETE", f"/alerts/actions/{action.id:d}")

    def triage_actions(self, *, investigation: str | None = None) -> Iterator[TriageAction]:
        """Newest first."""
        items = self._connection.items("/alerts/actions", {"investigation": investigation})
        return (convert(item, TriageAction) for item in items)

    def _act(
        self, kind: Kind, comment: str, investigation: str | None, **target: object
    ) -> TriageAction:
        new = {"kind": kind, "comment": comment, "investigation": investigation, **target}
        return convert(self._connection.request("POST", "/alerts/actions", json=new), TriageAction)


def _key(group: AlertGroup) -> dict[str, Any]:
    return {"sid": group.sid, "src_ip": group.src_ip, "dest_ip": group.dest_ip}
