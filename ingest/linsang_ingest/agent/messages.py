"""What an agent and its server say to each other.

Neither trusts the other's text: a sensor's is cut to size, and the server's names no path. Unknown
members are passed over, so that either side may be the newer.
"""

import math
from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from linsang_ingest.agent.settings import NAME_PATTERN

REPORT_SECONDS = 2
"""The longest time between two statuses."""
LARGEST_CAPTURE = 256 << 20

_MOST_COUNTERS = 100_000
_DEEPEST_COUNTER = 8
_LONGEST_NAME = 100


def _printable(text: str, limit: int) -> str:
    text = text if len(text) <= limit else text[: limit - 1] + "…"
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _pruned(value: object, depth: int, budget: Iterator[int]) -> Any:
    """Each member that is kept takes one from `budget`."""
    match value:
        case dict() if depth:
            return {
                _printable(key, _LONGEST_NAME): _pruned(member, depth - 1, budget)
                for (key, member), _ in zip(value.items(), budget, strict=False)
            }
        case list() if depth:
            return [
                _pruned(member, depth - 1, budget) for member, _ in zip(value, budget, strict=False)
            ]
        case str():
            return _printable(value, _LONGEST_NAME)
        case int() if abs(value) < 2**64:
            return value
        case float() if math.isfinite(value):
            return value
    return None


def _counters(tree: dict[str, Any]) -> Any:
    return _pruned(tree, _DEEPEST_COUNTER, iter(range(_MOST_COUNTERS)))


Count = Annotated[int, Field(ge=0, lt=2**63)]
Word = Annotated[str, AfterValidator(lambda text: _printable(text, _LONGEST_NAME))]
Sentence = Annotated[str, AfterValidator(lambda text: _printable(text, 1000))]
_FirstFew = AfterValidator(lambda items: list(islice(items, 64)))


class Enrolment(BaseModel):
    name: str = Field(pattern=NAME_PATTERN)
    credential: str = Field(
        pattern=r"^[!-~]{32,200}$",
        description="A random secret that the agent has made and stored. It opens `/agent`.",
    )


class EngineState(StrEnum):
    STARTING = "starting"
    RUNNING = "running"
    DOWN = "down"
    STOPPED = "stopped"


class SensorStatus(BaseModel):
    engine: EngineState
    version: Word | None = None
    interfaces: Annotated[list[Word], _FirstFew] = []
    ruleset: Count | None = Field(default=None, description="The last that the engine confirmed.")
    restarts: Count = 0
    problems: Annotated[list[Sentence], _FirstFew] = Field(default=[], description="Worst first.")
    warnings: Annotated[list[Sentence], _FirstFew] = []
    engine_started: AwareDatetime | None = None
    counted_at: AwareDatetime | None = None
    counters: Annotated[dict[str, Any], AfterValidator(_counters)] = {}


class RulesetName(BaseModel):
    number: Count
    digest: str = Field(description="Tells it from the same number of a server that was reset.")


class Ruleset(RulesetName):
    """It never changes once it has its number."""

    address_groups: dict[Annotated[str, Field(pattern=r"^[A-Z0-9_]+$")], str]
    files: dict[Annotated[str, Field(pattern=r"^[0-9a-z_-]{1,100}\.rules$")], str]

    def is_named(self, name: RulesetName) -> bool:
        return (self.number, self.digest) == (name.number, name.digest)


class PacketRequest(BaseModel):
    id: str = Field(pattern=r"^[0-9a-f]{32}$")
    flow_id: Count
    start: Count | None = Field(description="Microseconds since 1970.")
    end: Count | None


class PacketFailure(BaseModel):
    kept: bool = Field(description="False if the sensor has none of the flow.")
    reason: Sentence


class Orders(BaseModel):
    """All that the server wants of a sensor now. So a lost answer loses nothing."""

    tag: str = Field(description="Changes with the rest.")
    sensor: Word
    ruleset: RulesetName
    packets: list[PacketRequest] = Field(description="Those that have no answer yet.")
