"""What admins do to users. One admin who can sign in always remains."""

from http import HTTPStatus

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from linsang.accounts.models import SessionRow, UserRow
from linsang.accounts.passwords import hash_password
from linsang.accounts.roles import Role
from linsang.accounts.schemas import NewUser, User, UserChange, UserPage
from linsang.database import Database
from linsang.listing import newest_first
from linsang.problems import ProblemError


class Users:
    def __init__(self, database: Database) -> None:
        self._database = database

    def page(self, limit: int, cursor: str | None) -> UserPage:
        with self._database.read() as db:
            total, rows, following = newest_first(db, select(UserRow), UserRow.id, limit, cursor)
        return UserPage(total=total, items=list(map(User.model_validate, rows)), next=following)

    def named(self, username: str) -> User | None:
        with self._database.read() as db:
            row = db.scalar(select(UserRow).filter_by(name=username))
        return User.model_validate(row) if row else None

    def create(self, new: NewUser) -> User:
        user = UserRow(name=new.username, password_hash=hash_password(new.password), role=new.role)
        with self._database.write() as db:
            if db.scalar(select(UserRow.id).filter_by(name=new.username)) is not None:
                raise ProblemError(HTTPStatus.CONFLICT, "A user with that name exists already.")
            db.add(user)
            _keep_an_admin(db)
        return User.model_validate(user)

    def change(self, id: int, change: UserChange) -> User:
        password_hash = change.password and hash_password(change.password)
        with self._database.write() as db:
            user = _find(db, id)
            user.role = change.role or user.role
            user.password_hash = password_hash or user.password_hash
            if change.disabled is not None:
                user.disabled = change.disabled
            if password_hash or user.disabled:
                db.execute(delete(SessionRow).filter_by(user_id=id))
            _keep_an_admin(db)
        return User.model_validate(user)

    def delete(self, id: int) -> User:
        with self._database.write() as db:
            user = _find(db, id)
            db.delete(user)
            _keep_an_admin(db)
        return User.model_validate(user)


def _find(db: Session, id: int) -> UserRow:
    user = db.get(UserRow, id)
    if user is None:
        raise ProblemError(HTTPStatus.NOT_FOUND, "There is no such user.")
    return user


def _keep_an_admin(db: Session) -> None:
    """Undoes the transaction unless it leaves one."""
    if db.scalar(select(UserRow.id).filter_by(role=Role.ADMIN, disabled=False).limit(1)) is None:
        raise ProblemError(
            HTTPStatus.CONFLICT,
            "That would leave no admin who can sign in. Make another user an admin first.",
        )
