"""What a request's handlers tell the audit log. It never sees a body, a header or a query."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from linsang.accounts.roles import Caller

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})


@dataclass
class Notes:
    caller: Caller | None = None
    subject: str | None = None
    """What was acted on, in words, where the path does not say enough. Never a secret."""


def notes(request: Request) -> Notes:
    found: Notes = request.scope.setdefault("state", {}).setdefault("audit", Notes())
    return found


def address_of(request: Request) -> str | None:
    return request.client.host if request.client else None


Audited = Annotated[Notes, Depends(notes)]
