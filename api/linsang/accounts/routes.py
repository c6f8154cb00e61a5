from http import HTTPStatus

from fastapi import APIRouter, Request, Response

from linsang.accounts.callers import COOKIE, AccountsService, SessionKey, SignedIn
from linsang.accounts.schemas import Credentials, FirstAdmin, Session, SetupState
from linsang.accounts.service import SESSION_LIFETIME, NewSession
from linsang.routing import bodies_up_to

router = APIRouter(tags=["accounts"], route_class=bodies_up_to(64 * 1024))


@router.get("/setup")
def get_setup(accounts: AccountsService) -> SetupState:
    """Whether the first admin has yet to be made."""
    return SetupState(needed=accounts.needs_setup())


@router.post("/setup", status_code=HTTPStatus.CREATED)
def create_first_admin(
    admin: FirstAdmin, accounts: AccountsService, request: Request, response: Response
) -> Session:
    """Makes the first admin, and signs them in."""
    return _hand_over(accounts.create_first_admin(admin), request, response)


@router.post("/session")
def sign_in(
    credentials: Credentials, accounts: AccountsService, request: Request, response: Response
) -> Session:
    """Starts a session, and sets its cookie."""
    return _hand_over(accounts.sign_in(credentials), request, response)


@router.get("/session")
def get_session(session: SignedIn) -> Session:
    """The session of the cookie; 401 when signed out."""
    return session


@router.delete("/session", status_code=HTTPStatus.NO_CONTENT)
def sign_out(_: SignedIn, key: SessionKey, accounts: AccountsService, response: Response) -> None:
    """Ends the session."""
    if key:
        accounts.sign_out(key)
    response.delete_cookie(COOKIE, httponly=True, samesite="strict")


def _hand_over(new: NewSession, request: Request, response: Response) -> Session:
    response.set_cookie(
        COOKIE,
        new.key,
        max_age=int(SESSION_LIFETIME.total_seconds()),
        httponly=True,
        samesite="strict",
        secure=request.url.scheme == "https",
    )
    return new.session
