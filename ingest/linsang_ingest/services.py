"""Where Kafka and Elasticsearch are. Apart from their clients, which are slow to import."""

from dataclasses import dataclass, field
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
class Subscription:
    """To a Kafka topic."""

    brokers: str
    """`HOST:PORT`, or several with commas between."""
    topic: str = "linsang.events"
    group: str = "linsang.indexer"

    @property
    def dead_letters(self) -> "Subscription":
        return Subscription(self.brokers, f"{self.topic}.dead-letter", f"{self.group}.replay")
