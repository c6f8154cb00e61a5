import hashlib
import secrets
import threading
import unicodedata
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import delete, select

from linsang.accounts.models import SessionRow, TokenRow, UserRow
from linsang.accounts.roles import Caller, Role
from linsang.accounts.schemas import Credentials, FirstAdmin, Session
from linsang.database import Database, now
from linsang.problems import ProblemError

SESSION_LIFETIME = timedelta(days=7)
_TOKEN_PREFIX = "linsang_"  # So that a secret scanner, or a person, can tell what has leaked.


@dataclass(frozen=True)
class NewSession:
    key: str
    """The cookie's value."""
    session: Session


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._hasher = PasswordHasher()
        # Each hash takes 64 MiB, and anyone can ask for one.
        self._hashing = threading.Semaphore(2)
        self.setup_secret = secrets.token_urlsafe(24)
        """Proves that whoever makes the first admin can read the server's output."""

    def needs_setup(self) -> bool:
        with self._database.read() as db:
            return db.scalar(select(UserRow.id).limit(1)) is None

    def create_first_admin(self, admin: FirstAdmin) -> NewSession:
        already_done = ProblemError(HTTPStatus.CONFLICT, "The first admin exists already. Sign in.")
        if not self.needs_setup():
            raise already_done
        if not secrets.compare_digest(_digest(admin.secret.strip()), _digest(self.setup_secret)):
            raise ProblemError(
                HTTPStatus.FORBIDDEN, "That is not the secret that the server printed at its start."
            )
        user = UserRow(
            name=admin.username, password_hash=self._hash(admin.password), role=Role.ADMIN
        )
        with self._database.write() as db:
            if db.scalar(select(UserRow.id).limit(1)) is not None:
                raise already_done
            db.add(user)
        return self._start_session(user)

    def sign_in(self, credentials: Credentials) -> NewSession:
        with self._database.read() as db:
            user = db.scalar(select(UserRow).where(UserRow.name == credentials.username))
        if user is None:
            self._hash(credentials.password)  # Takes as long, so timing does not reveal names.
        elif self._verify(user.password_hash, credentials.password):
            return self._start_session(user)
        raise ProblemError(HTTPStatus.UNAUTHORIZED, "The username or the password is wrong.")

    def find_session(self, key: str) -> Session | None:
        with self._database.read() as db:
            row = db.get(SessionRow, _digest(key))
        if row is None or row.expires_at <= now():
            return None
        return Session(username=row.user.name, role=row.user.role, csrf_token=row.csrf_token)

    def sign_out(self, key: str) -> None:
        with self._database.write() as db:
            db.execute(delete(SessionRow).where(SessionRow.key_hash == _digest(key)))

    def create_token(self, name: str, role: Role) -> str:
        token = _TOKEN_PREFIX + secrets.token_urlsafe(32)
        with self._database.write() as db:
            db.add(TokenRow(name=name, token_hash=_digest(token), role=role))
        return token

    def find_token(self, token: str) -> Caller | None:
        with self._database.read() as db:
            row = db.scalar(select(TokenRow).where(TokenRow.token_hash == _digest(token)))
        return Caller(row.name, row.role) if row else None

    def _start_session(self, user: UserRow) -> NewSession:
        key = secrets.token_urlsafe(32)
        session = Session(username=user.name, role=user.role, csrf_token=secrets.token_urlsafe(32))
        with self._database.write() as db:
            db.execute(delete(SessionRow).where(SessionRow.expires_at <= now()))
            db.add(
                SessionRow(
                    key_hash=_digest(key),
                    user_id=user.id,
                    csrf_token=session.csrf_token,
                    expires_at=now() + SESSION_LIFETIME,
                )
            )
        return NewSession(key, session)

    def _hash(self, password: str) -> str:
        with self._hashing:
            return self._hasher.hash(_normalise(password))

    def _verify(self, password_hash: str, password: str) -> bool:
        with self._hashing:
            try:
                return self._hasher.verify(password_hash, _normalise(password))
            except VerifyMismatchError:
                return False


def _normalise(password: str) -> str:
    """Keyboards differ in how they compose an accent (NIST SP 800-63B, section 5.1.1.2)."""
    return unicodedata.normalize("NFKC", password)


def _digest(secret: str) -> str:
    """These secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()
