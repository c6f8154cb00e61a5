import re
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Self

import httpx
from pydantic import AfterValidator, BaseModel, Field, StringConstraints, model_validator

from linsang.paging import Page
from linsang.rules.rulesets.schemas import Deployment


def _web_address(text: str) -> str:
    try:
        url = httpx.URL(text.strip())
        usable = url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 65536
    except (httpx.InvalidURL, UnicodeError):
        usable = False
    if not usable:
        raise ValueError("Give an address that starts with http:// or https://")
    return text.strip()


def _header(text: str) -> str:
    if not re.fullmatch(r"[\w-]+: *[!-~][ -~]*", text.strip(), re.ASCII):
        raise ValueError("Write a name, a colon and a value, as in Authorization: Bearer TOKEN")
    return text.strip()


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=100, pattern=r"^\P{C}*$"),
]
Address = Annotated[str, Field(max_length=2000), AfterValidator(_web_address)]
Header = Annotated[str, Field(max_length=8000), AfterValidator(_header)]
Hours = Annotated[int, Field(ge=1, le=24 * 365)]


class Checksum(StrEnum):
    """The feed publishes it at its own address with this ending."""

    MD5 = "md5"
    SHA256 = "sha256"


class FeedState(StrEnum):
    """A stale feed's last update failed. Its earlier rules, if it has any, go on running."""

    NEW = "new"
    CURRENT = "current"
    STALE = "stale"
    DISABLED = "disabled"


class KnownFeed(BaseModel):
    key: str
    name: str
    vendor: str
    summary: str
    licence: str
    url: str = Field(description="`{secret}` in it stands for a subscriber's code.")
    checksum: Checksum | None = None


class KnownFeedPage(Page[KnownFeed]):
    pass


class NewFeed(BaseModel):
    index: str | None = Field(default=None, description="The key of a well-known feed.")
    secret: str | None = Field(default=None, max_length=500, description="If that one needs it.")
    name: Name | None = None
    url: Address | None = Field(default=None, description="Only its host is ever shown again.")
    header: Header | None = Field(default=None, description="Sent to its host alone. Never shown.")
    checksum: Checksum | None = None
    interval_hours: Hours | None = Field(default=24, description="Null is only on request.")
    fetch: bool = Field(default=True, description="Whether to fetch and deploy it now.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.index is None) == (self.url is None) or not (self.index or self.name):
            raise ValueError("Give either `index`, or `name` and `url`")
        return self


class FeedChange(BaseModel):
    """What is left out stays, but a new `url` on another host takes the old `header` away."""

    name: Name | None = None
    url: Address | None = None
    header: Header | None = None
    checksum: Checksum | None = None
    interval_hours: Hours | None = None
    enabled: bool | None = Field(default=None, description="Whether its rules are in use.")


class Feed(BaseModel):
    id: int
    name: str
    source: str = Field(description="Its value for the `source` filter of rules.")
    index: str | None
    address: str | None = Field(description="Its scheme and host. Null if it was uploaded.")
    has_header: bool
    checksum: Checksum | None
    interval_hours: int | None
    state: FeedState
    problem: str | None
    rules: int
    running: int
    rejected: int
    checked_at: datetime | None
    succeeded_at: datetime | None
    changed_at: datetime | None
    ruleset: int | None = Field(description="The one that its last change made.")
    next_update_at: datetime | None


class FeedPage(Page[Feed]):
    pass


class FeedUpdate(Deployment):
    feed: Feed


class Proxy(BaseModel):
    url: Address | None = Field(description="With any user and password, which are not shown.")
