"""The client's methods for running the appliance: health, performance, sensors, notifications."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any
from urllib.parse import quote

from msgspec import Struct, convert

from linsang.client.connection import Connection
from linsang.client.errors import LinsangError
from linsang.client.selection import Time, selection


class Stage(Struct, frozen=True):
    name: str
    state: str
    sentence: str
    backlog: int | None


class Stages(Struct, frozen=True):
    failing: str | None
    summary: str
    stages: list[Stage]


class Bottleneck(Struct, frozen=True):
    state: str
    stage: str | None
    sentence: str
    advice: str | None


class Losses(Struct, frozen=True):
    packets_dropped: int
    events_lost: int
    events_rejected: int
    events_queued: int
    silent_minutes: int
    warnings: list[str]


class Channel(Struct, frozen=True):
    id: int
    name: str
    kind: str
    target: str
    enabled: bool
    health: bool
    searches: list[int]
    throttle_seconds: int
    problem: str | None
    signing_secret: str | None = None
    """Only in the answer that gave a webhook its address."""


class Delivery(Struct, frozen=True):
    id: int
    channel: int
    title: str
    state: str
    attempts: int
    error: str | None
    created_at: datetime


class Operations:
    _connection: Connection

    def health(self) -> Stages:
        """Which stage between the wire and the disk is failing, if any."""
        return convert(self._connection.request("GET", "/health/stages"), Stages)

    def bottleneck(self, sensor: str | None = None) -> Bottleneck:
        answer = self._connection.request("GET", "/health/bottleneck", params={"sensor": sensor})
        return convert(answer, Bottleneck)

    def performance(self, sensor: str) -> dict[str, Any]:
        """Up to an hour of a sensor's rates, in total and for each worker, and its budgets."""
        return dict(self._connection.request("GET", f"{_sensor(sensor)}/performance"))

    def ledger(
        self,
        *,
        sensor: str | None = None,
        start: Time = None,
        end: Time = None,
    ) -> dict[str, Any]:
        """What became of each packet and event."""
        first, last = (at.isoformat() if isinstance(at, datetime) else at for at in (start, end))
        params = {"sensor": sensor, "from": first, "to": last}
        return dict(self._connection.request("GET", "/ledger", params=params))

    def losses(self, *, start: Time = None, end: Time = None) -> Losses:
        """Why a search over a period may not find all that happened in it."""
        params = selection("", None, start, end)
        return convert(self._connection.request("GET", "/ledger/losses", params=params), Losses)

    def storage(self) -> dict[str, Any]:
        """Use and days kept by kind, each disk's free space, and what retention has removed."""
        return dict(self._connection.request("GET", "/storage"))

    def create_enrolment_token(self, *, uses: int = 1, hours: int = 24) -> str:
        new = {"uses": uses, "hours": hours}
        return str(self._connection.request("POST", "/enrolment-tokens", json=new)["token"])

    def revoke_sensor(self, name: str) -> None:
        self._connection.request("DELETE", _sensor(name))

    def channels(self) -> list[Channel]:
        return convert(list(self._connection.items("/notifications/channels", {})), list[Channel])

    def create_channel(
        self,
        name: str,
        destination: Mapping[str, Any],
        *,
        health: bool = False,
        searches: Sequence[int] = (),
        **settings: Any,
    ) -> Channel:
        """`destination` is such as `{"kind": "webhook", "url": ...}`."""
        new = {"name": name, "destination": dict(destination), "health": health}
        new |= {"searches": list(searches), **settings}
        answer = self._connection.request("POST", "/notifications/channels", json=new)
        return convert(answer, Channel)

    def change_channel(self, id: int, **changes: Any) -> Channel:
        return convert(self._connection.request("PATCH", _channel(id), json=changes), Channel)

    def delete_channel(self, id: int) -> None:
        self._connection.request("DELETE", _channel(id))

    def test_channel(self, id: int) -> Delivery:
        return convert(self._connection.request("POST", f"{_channel(id)}/test"), Delivery)

    def deliveries(self, channel: int | None = None) -> Iterator[Delivery]:
        """Newest first."""
        found = self._connection.items("/notifications/deliveries", {"channel": channel})
        return (convert(item, Delivery) for item in found)


def _sensor(name: str) -> str:
    if not name.strip("."):
        raise LinsangError(f"{name!r} is not a sensor's name.")
    return f"/sensors/{quote(name, safe='')}"


def _channel(id: int) -> str:
    return f"/notifications/channels/{id:d}"
