"""The client's methods for the sources of rules."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct, convert

from linsang.client.connection import Connection
from linsang.client.rules import Deployment


class Feed(Struct, frozen=True):
    id: int
    name: str
    source: str
    index: str | None
    address: str | None
    checksum: str | None
    interval_hours: int | None
    state: str
    problem: str | None
    rules: int
    running: int
    rejected: int
    checked_at: datetime | None
    succeeded_at: datetime | None
    changed_at: datetime | None
    ruleset: int | None
    next_update_at: datetime | None


class FeedUpdate(Deployment, frozen=True):
    feed: Feed


class KnownFeed(Struct, frozen=True):
    key: str
    name: str
    vendor: str
    summary: str
    licence: str
    url: str


class Feeds:
    _connection: Connection

    def feeds(self) -> list[Feed]:
        return convert(self._connection.request("GET", "/feeds")["items"], list[Feed])

    def known_feeds(self) -> list[KnownFeed]:
        return convert(self._connection.request("GET", "/feeds/index")["items"], list[KnownFeed])

    def add_feed(self, name: str, url: str, **settings: Any) -> FeedUpdate:
        """`settings` are those of `POST /feeds`. One that cannot be fetched is added as stale."""
        new = {"name": name, "url": url, **settings}
        return convert(self._connection.request("POST", "/feeds", json=new), FeedUpdate)

    def add_known_feed(self, key: str, **settings: Any) -> FeedUpdate:
        """`key` is such as `et/open`."""
        new = {"index": key, **settings}
        return convert(self._connection.request("POST", "/feeds", json=new), FeedUpdate)

    def upload_feed(self, file: str | os.PathLike[str], name: str | None = None) -> FeedUpdate:
        """Makes a source of a file or an archive, or replaces the upload of that name."""
        with Path(file).open("rb") as opened:
            answer = self._connection.request(
                "POST", "/feeds/upload", params={"name": name}, files={"file": opened}
            )
        return convert(answer, FeedUpdate)

    def update_feed(self, id: int) -> FeedUpdate:
        return convert(self._connection.request("POST", f"/feeds/{id:d}/update"), FeedUpdate)

    def change_feed(self, id: int, **changes: Any) -> FeedUpdate:
        answer = self._connection.request("PATCH", f"/feeds/{id:d}", json=changes)
        return convert(answer, FeedUpdate)

    def delete_feed(self, id: int) -> Deployment:
        return convert(self._connection.request("DELETE", f"/feeds/{id:d}"), Deployment)

    def set_feed_proxy(self, url: str | None) -> None:
        self._connection.request("PUT", "/feeds/proxy", json={"url": url})
