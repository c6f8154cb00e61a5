"""What a suppression covers: read from what people type, and put as a store's condition.

That condition must hold for just the alerts that the engine would hide.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from ipaddress import IPv6Address, ip_network
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field, model_validator

from linsang_ingest import addresses
from linsang_ingest.fields import FIELDS, named
from linsang_ingest.query.tree import And, Between, Condition, Matches, Or, Wildcard

_MOST_VALUES = 100
_HOST_FIELDS = named("http.hostname", "tls.sni", "dns.queries.rrname")
_HOST_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*")
_LONGEST_NAME = 253
_DEFANGED = re.compile(r"[\[(]([.:])[\])]")
_SEPARATOR = re.compile(r"[\s,;\ufeff]+")


def _network(text: str) -> str:
    with suppress(ValueError):
        network = ip_network(re.sub(r"%\w+", "", text.strip("[]")), strict=False)
        first = network.network_address
        if isinstance(first, IPv6Address) and first.ipv4_mapped:
            network = ip_network((first.ipv4_mapped, network.prefixlen - 96))
        return str(network if network.num_addresses > 1 else network.network_address)
    raise ValueError(f'"{text[:100]}" is no IP address, nor a network such as 10.0.0.0/8')


def _host_name(text: str) -> str:
    with suppress(ValueError):
        host = urlsplit(text if "://" in text else f"//{text}").hostname or ""
        name = host.removeprefix("*.").strip(".").encode("idna").decode()
        if len(name) <= _LONGEST_NAME and _HOST_NAME.fullmatch(name):
            return name
    raise ValueError(f'"{text[:100]}" is no host name, such as example.com')


def _each(read: Callable[[str], str], texts: list[str]) -> list[str]:
    """A text may be a pasted list. A blank one is refused: left out, it would mean any."""
    words = [word for text in texts for word in _SEPARATOR.split(text) if word]
    if texts and not words:
        raise ValueError("It is blank. To mean any, leave it out")
    if len(words) > _MOST_VALUES:
        raise ValueError(f"Give at most {_MOST_VALUES} values")
    return sorted({read(_DEFANGED.sub(r"\1", word)) for word in words})


_Networks = Annotated[list[str], AfterValidator(partial(_each, _network))]
_HostNames = Annotated[list[str], AfterValidator(partial(_each, _host_name))]


class Conditions(BaseModel):
    """All must hold. A list holds if any of its values does, or if it is empty."""

    gid: int = Field(default=1, ge=0, lt=2**32)
    sid: int | None = Field(default=None, ge=1, lt=2**32, description="Without it, every rule.")
    source: _Networks = Field(default=[], description="Addresses or networks, for `src_ip`.")
    destination: _Networks = Field(default=[], description="The same, for `dest_ip`.")
    hostname: _HostNames = Field(
        default=[], description="Each covers the names under it, in HTTP, TLS and DNS."
    )

    @model_validator(mode="after")
    def _spares_something(self) -> Self:
        sides = (self.source, self.destination)
        narrow = any(side and not any(each.endswith("/0") for each in side) for side in sides)
        if self.sid is None and not (narrow or self.hostname):
            raise ValueError(
                "That would hide every alert. Give a sid, a source, a destination or a host name"
            )
        return self

    def of_rule(self) -> Condition:
        parts: list[Condition] = [Matches(FIELDS["event_type"], ("alert",))]
        if self.sid is not None:
            parts.append(Between(FIELDS["alert.signature_id"], self.sid, self.sid))
            parts.append(Between(FIELDS["alert.gid"], self.gid, self.gid))
        return And(tuple(parts))

    def covered(self) -> Condition:
        lists: list[list[Condition]] = [
            [Between(FIELDS[field], *addresses.bounds(each)) for each in networks]
            for field, networks in (("src_ip", self.source), ("dest_ip", self.destination))
        ]
        names = [name + end for name in self.hostname for end in ("", ".")]
        patterns = [each for name in names for each in ((name,), (Wildcard.ANY, f".{name}"))]
        lists.append([Matches(field, each) for field in _HOST_FIELDS for each in patterns])
        return And((self.of_rule(), *(Or(tuple(each)) for each in lists if each)))
