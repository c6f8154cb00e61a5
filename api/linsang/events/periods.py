"""The `from` and `to` of a request, as microseconds. An end that is left out is the furthest."""

import re
from http import HTTPStatus
from typing import Annotated

from fastapi import Depends, Query

from linsang.problems import ProblemError
from linsang_ingest import times

# A time copied from an event into a URL arrives with the plus of its zone turned into a space.
_LOST_PLUS = re.compile(r"(?<=:[0-9]{2})((?:\.[0-9]+)?) (?=[0-9]{2}:?[0-9]{2}$)")
_MEANING = "ISO 8601, inclusive; UTC if it has no zone."


def parse_period(
    start: Annotated[str | None, Query(alias="from", description=_MEANING)] = None,
    end: Annotated[str | None, Query(alias="to", description=_MEANING)] = None,
) -> tuple[int, int]:
    first = _time("from", start) if start else times.EARLIEST
    last = _time("to", end) if end else times.LATEST
    if first > last:
        raise ProblemError(HTTPStatus.BAD_REQUEST, "`from` is later than `to`.")
    return first, last


def _time(parameter: str, text: str) -> int:
    try:
        return times.clamp(times.parse(_LOST_PLUS.sub(r"\1+", text)))
    except ValueError:
        raise ProblemError(
            HTTPStatus.BAD_REQUEST, f"`{parameter}` must be a time such as 2024-05-01T12:00:00Z."
        ) from None


Period = Annotated[tuple[int, int], Depends(parse_period)]
