from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, model_validator

from linsang.paging import Page


def _web_address(text: str) -> str:
    """Its faults never quote it: a webhook's address is a secret."""
    try:
        parts = urlsplit(text)
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        whole = False
    if not whole:
        raise ValueError("It must be a whole address that starts with https:// or http://")
    if not (text.isascii() and text.isprintable()) or " " in text:
        raise ValueError("Write spaces and characters outside ASCII as percent escapes")
    return text


def _host(text: str) -> str:
    host = text.removeprefix("[").removesuffix("]")
    name = host.replace("-", "").replace("_", "").replace(".", "").replace(":", "")
    if not (name.isascii() and name.isalnum()) or host.count(":") == 1:
        raise ValueError("Give a host's name or address alone, without a scheme or a port")
    return host


def _mail_address(text: str) -> str:
    local, _, domain = text.partition("@")
    plain = text.isascii() and text.isprintable() and not set(text) & set(' <>()[],;:"\\')
    if not (plain and local and domain) or "@" in domain:
        raise ValueError("Give a bare address, such as soc@example.org")
    return text


def _ascii(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("Only printable ASCII can be used to sign in to a mail server")
    return text


_Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
WebAddress = Annotated[_Line, AfterValidator(_web_address)]
Host = Annotated[_Line, AfterValidator(_host)]
MailAddress = Annotated[_Line, AfterValidator(_mail_address)]
Credential = Annotated[str, Field(max_length=1000), AfterValidator(_ascii)]
Port = Annotated[int, Field(ge=1, le=65535)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]
Throttle = Annotated[
    int, Field(ge=1, le=86_400, description="The least time between two messages on one subject.")
]
SearchIds = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**63)]],
    Field(max_length=100, description="Saved searches, whose new live matches it tells of."),
]


class Webhook(BaseModel):
    kind: Literal["webhook"]
    url: WebAddress = Field(description="Only its host is ever shown again.")

    def describe(self) -> str:
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/…"


class Mail(BaseModel):
    kind: Literal["mail"]
    host: Host
    port: Port = 587
    security: Literal["starttls", "tls", "none"] = "starttls"
    username: Credential = ""
    password: Credential = Field(default="", description="Never shown again.")
    sender: MailAddress
    recipients: list[MailAddress] = Field(min_length=1, max_length=50)

    @model_validator(mode="after")
    def _guard_password(self) -> Self:
        if self.password and not self.username:
            raise ValueError("A password needs a username")
        if self.username and self.security == "none":
            raise ValueError("A password is never sent unencrypted. Choose STARTTLS or TLS")
        return self

    def describe(self) -> str:
        return f"{', '.join(self.recipients)} through {_endpoint(self.host, self.port)}"


class Syslog(BaseModel):
    kind: Literal["syslog"]
    host: Host
    port: Port = 514
    transport: Literal["udp", "tcp", "tls"] = "udp"

    def describe(self) -> str:
        return f"{_endpoint(self.host, self.port)} over {self.transport.upper()}"


def _endpoint(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


Destination = Annotated[Webhook | Mail | Syslog, Field(discriminator="kind")]


class NewChannel(BaseModel):
    name: Name
    destination: Destination
    health: bool = Field(default=False, description="Tell when a stage fails, and on recovery.")
    searches: SearchIds = []
    throttle_seconds: Throttle = 300
    console_url: WebAddress | None = Field(
        default=None, description="Where readers reach the console. Without it, no links are sent."
    )


class ChannelChange(BaseModel):
    """What is left out stays."""

    name: Name | None = None
    destination: Destination | None = Field(
        default=None, description="Replaces it whole, secrets included."
    )
    enabled: bool | None = None
    health: bool | None = None
    searches: SearchIds | None = None
    throttle_seconds: Throttle | None = None
    console_url: WebAddress | None = None


class DeliveryState(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"


class Delivery(BaseModel):
    id: int
    channel: int
    channel_name: str
    title: str
    state: DeliveryState
    attempts: int
    error: str | None = Field(description="Why the last attempt failed.")
    created_at: datetime
    next_attempt_at: datetime | None


class DeliveryPage(Page[Delivery]):
    pass


class Channel(BaseModel):
    id: int
    name: str
    kind: Literal["webhook", "mail", "syslog"]
    target: str = Field(description="The destination in words, without its secrets.")
    enabled: bool
    health: bool
    searches: list[int]
    throttle_seconds: int
    console_url: str | None
    problem: str | None = Field(description="Why messages are not being made, or not arriving.")


class SavedChannel(Channel):
    signing_secret: str | None = Field(description="For a new webhook address. Shown only now.")


class ChannelPage(Page[Channel]):
    pass
