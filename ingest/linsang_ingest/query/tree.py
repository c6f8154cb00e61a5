"""What a query means, apart from any store.

A condition on a repeated field holds if it holds for any of its values. A condition on a field
that an event lacks is false, so its negation is true. Strings compare without regard to case.
"""

from dataclasses import dataclass
from enum import Enum

from linsang_ingest.fields import Field


class Wildcard(Enum):
    ANY = "*"
    ONE = "?"


@dataclass(frozen=True)
class And:
    operands: tuple["Condition", ...]


@dataclass(frozen=True)
class Or:
    operands: tuple["Condition", ...]


@dataclass(frozen=True)
class Not:
    operand: "Condition"


@dataclass(frozen=True)
class Exists:
    field: Field


@dataclass(frozen=True)
class Is:
    """A boolean field has this value."""

    field: Field
    value: bool


@dataclass(frozen=True)
class Matches:
    """A string field is, from start to end, these literals and wildcards."""

    field: Field
    pattern: tuple[str | Wildcard, ...]


@dataclass(frozen=True)
class Between:
    """An integer, address or time field lies in this range, ends included. `None` is no bound.

    Addresses and times are the numbers of `linsang_ingest.addresses` and `linsang_ingest.times`.
    """

    field: Field
    low: int | None
    high: int | None


Condition = And | Or | Not | Exists | Is | Matches | Between

EVERYTHING = And(())
NOTHING = Or(())
