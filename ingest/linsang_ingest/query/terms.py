"""Gives a term its meaning, by the type of the field that it is about."""

import difflib
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from linsang_ingest import addresses, times
from linsang_ingest.fields import (
    ALIASES,
    FIELDS,
    FREE_HOSTS,
    FREE_NUMBERS,
    FREE_TEXT,
    Field,
    FieldType,
)
from linsang_ingest.query.errors import QueryError
from linsang_ingest.query.tree import (
    EVERYTHING,
    And,
    Between,
    Condition,
    Exists,
    Is,
    Matches,
    Or,
    Wildcard,
)

_NAMES = {name: (field,) for name, field in FIELDS.items()} | {
    name: alias.fields for name, alias in ALIASES.items()
}
_BY_LOWER_CASE = {name.lower(): name for name in _NAMES}

_INTEGER = re.compile(r"-?[0-9]{1,19}")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_IPV4_PREFIX = re.compile(r"((?:[0-9]{1,3}\.){1,3})\*(?:\.\*)*")
_URL = re.compile(r"https?://([^/:?#]+)(?::[0-9]+)?([^#]*)(?:#.*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Term:
    text: str
    pattern: tuple[str | Wildcard, ...]
    """The same, with its unquoted and unescaped `*` and `?` picked out."""
    column: int


@dataclass(frozen=True)
class Bound:
    term: Term
    inclusive: bool


def find_fields(name: str, column: int | None = None) -> tuple[Field, ...]:
    """The fields that a name or alias stands for. Raises `QueryError`."""
    if known := _BY_LOWER_CASE.get(name.lower()):
        return _NAMES[known]
    if suggestion := _nearest_name(name.lower()):
        advice = f'Did you mean "{suggestion}"?'
    else:
        advice = "To search for text with a colon in it, put it in quotes."
    raise QueryError(f'There is no field "{name}". {advice}', column, suggestion)


def equal(scope: tuple[Field, ...], term: Term) -> Condition:
    """`field:term`"""
    return _either(_equal(field, term) for field in scope)


def between(
    scope: tuple[Field, ...], low: Bound | None, high: Bound | None, column: int
) -> Condition:
    """`field:[low TO high]`, and the comparisons."""
    kind = scope[0].type
    if kind not in _ORDERED:
        raise QueryError(
            f'Only numbers, addresses and times have an order; "{scope[0].name}" is {kind}.', column
        )
    first = last = None
    if low:
        start, end = _span(scope[0], low.term)
        first = start if low.inclusive else end + 1
    if high:
        start, end = _span(scope[0], high.term)
        last = end if high.inclusive else start - 1
    return _either(Between(field, first, last) for field in scope)


def free_text(term: Term) -> Condition:
    """A term without a field: whatever an analyst has pasted."""
    if term.pattern == (Wildcard.ANY,):
        return EVERYTHING
    with suppress(ValueError):
        low, high = _address_span(term.text)
        sides = [Between(field, low, high) for field in ALIASES["ip"].fields]
        # Whole values only: 10.0.0.1 must not find 10.0.0.12.
        return _either([*sides, *(Matches(field, term.pattern) for field in FREE_HOSTS)])

    anywhere = (Wildcard.ANY, *term.pattern, Wildcard.ANY)
    found: list[Condition] = [Matches(field, anywhere) for field in FREE_TEXT]
    with suppress(ValueError):
        number, _ = _integer_span(term.text)
        found += [Between(field, number, number) for field in FREE_NUMBERS]
    if url := _URL.fullmatch(term.text):
        host, target = url.groups()
        request = (
            Matches(FIELDS["http.hostname"], (host,)),
            Matches(FIELDS["http.url"], (target, Wildcard.ANY)),
        )
        found.append(And(request))
        if term.text.lower().startswith("https"):
            found.append(Matches(FIELDS["tls.sni"], (host,)))
    return _either(found)


def _equal(field: Field, term: Term) -> Condition:
    if term.pattern == (Wildcard.ANY,):
        return Exists(field)
    if field.type in _ORDERED:
        return Between(field, *_span(field, term))
    if field.type is FieldType.BOOLEAN:
        if term.text.lower() not in ("true", "false"):
            raise _wrong_value(field, term, "true or false")
        return Is(field, term.text.lower() == "true")
    if field.type is FieldType.TEXT and Wildcard.ANY not in term.pattern:
        return Matches(field, (Wildcard.ANY, *term.pattern, Wildcard.ANY))
    return Matches(field, term.pattern)


def _either(conditions: Iterable[Condition]) -> Condition:
    operands = tuple(conditions)
    return operands[0] if len(operands) == 1 else Or(operands)


def _integer_span(text: str) -> tuple[int, int]:
    if not _INTEGER.fullmatch(text):
        raise ValueError(text)
    return int(text), int(text)


def _address_span(text: str) -> tuple[int, int]:
    if prefix := _IPV4_PREFIX.fullmatch(text):
        octets = prefix[1].count(".")
        text = f"{prefix[1]}{'.'.join('0' * (4 - octets))}/{8 * octets}"
    return addresses.bounds(text)


def _time_span(text: str) -> tuple[int, int]:
    start = times.parse(text)
    return start, (start + 86_400 * times.SECOND - 1 if _DATE.fullmatch(text) else start)


# For each ordered type, the first and last value that a term covers, and how to write one.
_ORDERED: dict[FieldType, tuple[Callable[[str], tuple[int, int]], str]] = {
    FieldType.INTEGER: (_integer_span, "a whole number"),
    FieldType.IP: (_address_span, "an IP address or a network such as 10.0.0.0/8"),
    FieldType.TIME: (_time_span, "a date or time such as 2024-05-01T12:00:00Z"),
}


def _span(field: Field, term: Term) -> tuple[int, int]:
    read, wanted = _ORDERED[field.type]
    try:
        return read(term.text)
    except ValueError:
        raise _wrong_value(field, term, wanted) from None


def _wrong_value(field: Field, term: Term, wanted: str) -> QueryError:
    return QueryError(f'"{field.name}" takes {wanted}, not "{term.text}".', term.column)


def _nearest_name(name: str) -> str | None:
    """Compares with whole names and with their last parts, as people often type only those."""
    candidates = dict(_BY_LOWER_CASE)
    for lower, known in _BY_LOWER_CASE.items():
        candidates.setdefault(lower.rpartition(".")[2], known)
    nearest = difflib.get_close_matches(name[:100], candidates, n=1, cutoff=0.7)
    return candidates[nearest[0]] if nearest else None
