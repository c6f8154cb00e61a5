"""Where Kafka and Elasticsearch are. Apart from their clients, which are slow to import."""

from dataclasses import dataclass, field, replace
from pathlib import Path


@dataclass(frozen=True)
class Connection:
    """To Elasticsearch."""

    url: str = field(repr=False)
    """May hold a user and password."""
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    ca: Path | None = None
    """The certificates to trust, in PEM, in place of the system's."""
    prefix: str = "linsang"


@dataclass(frozen=True)
class Security:
    """How to reach a Kafka broker that asks for TLS or SASL."""

    tls: bool = False
    ca: Path | None = None
    """The certificates to trust, in PEM, in place of the system's. Implies `tls`."""
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    mechanism: str = "SCRAM-SHA-512"


@dataclass(frozen=True)
class Subscription:
    """To a Kafka topic."""

    brokers: str
    """`HOST:PORT`, or several with commas between."""
    topic: str = "linsang.events"
    group: str = "linsang.indexer"
    security: Security = Security()

    @property
    def dead_letters(self) -> "Subscription":
        return replace(self, topic=f"{self.topic}.dead-letter", group=f"{self.group}.replay")
