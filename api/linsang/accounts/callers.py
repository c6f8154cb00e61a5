"""The caller as a typed parameter: a route that takes an `Analyst` refuses everyone below."""

import secrets
from collections.abc import Callable
from http import HTTPStatus
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import APIKeyCookie, HTTPAuthorizationCredentials, HTTPBearer

from linsang.accounts.roles import Caller, Role
from linsang.accounts.schemas import Session
from linsang.accounts.service import Accounts
from linsang.problems import ProblemError
from linsang.routing import provided

COOKIE = "linsang_session"
_SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})

_bearer = HTTPBearer(
    scheme_name="token", description="From `linsang token create`.", auto_error=False
)
_cookie = APIKeyCookie(
    name=COOKIE, scheme_name="session", description="From `POST /session`.", auto_error=False
)

AccountsService = Annotated[Accounts, provided(Accounts)]
SessionKey = Annotated[str | None, Depends(_cookie)]


def _session(request: Request, accounts: AccountsService, key: SessionKey) -> Session:
    session = accounts.find_session(key) if key else None
    if session is None:
        raise ProblemError(
            HTTPStatus.UNAUTHORIZED, "Sign in, or send a token as `Authorization: Bearer TOKEN`."
        )
    proof = request.headers.get("x-csrf-token", "")
    if request.method not in _SAFE_METHODS and not secrets.compare_digest(
        proof.encode(), session.csrf_token.encode()
    ):
        raise ProblemError(
            HTTPStatus.FORBIDDEN, "This request needs the session's `X-CSRF-Token` header."
        )
    return session


def _caller(
    request: Request,
    accounts: AccountsService,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
    key: SessionKey,
) -> Caller:
    if bearer is None:
        session = _session(request, accounts, key)
        return Caller(session.username, session.role)
    caller = accounts.find_token(bearer.credentials)
    if caller is None:
        raise ProblemError(HTTPStatus.UNAUTHORIZED, "This server does not know that token.")
    return caller


def _at_least(role: Role) -> Callable[[Caller], Caller]:
    def check(caller: Annotated[Caller, Depends(_caller)]) -> Caller:
        if not caller.role.includes(role):
            raise ProblemError(
                HTTPStatus.FORBIDDEN, f"This needs the {role} role, and yours is {caller.role}."
            )
        return caller

    return check


SignedIn = Annotated[Session, Depends(_session)]
Viewer = Annotated[Caller, Depends(_at_least(Role.VIEWER))]
Analyst = Annotated[Caller, Depends(_at_least(Role.ANALYST))]
