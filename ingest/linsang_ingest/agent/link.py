"""An agent's way to its server. The agent always calls; nothing calls the agent."""

from typing import IO, Protocol

from linsang_ingest.agent.messages import Orders, PacketFailure, Ruleset, SensorStatus
from linsang_ingest.agent.settings import AgentError


class AwayError(Exception):
    """The call failed, and a later one may not."""


class UnwelcomeError(AwayError):
    """The server does not know this sensor, and will not enrol it."""


class RevokedError(AgentError):
    """An admin has deleted this sensor."""


class Link(Protocol):
    """Safe to use from several threads."""

    def orders(self, known: str | None) -> Orders:
        """Waits some seconds for orders whose tag is not `known`."""

    def ruleset(self, number: int) -> Ruleset: ...

    def report(self, status: SensorStatus) -> None: ...

    def answer(self, request: str, packets: IO[bytes] | PacketFailure) -> None: ...
