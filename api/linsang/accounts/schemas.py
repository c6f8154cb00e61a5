from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from linsang.accounts.roles import Role
from linsang.paging import Page


def _printable(name: str) -> str:
    if not name.isprintable():
        raise ValueError("A name must be printable text")
    return name


def _without_slash(name: str) -> str:
    if "/" in name:
        raise ValueError("A username cannot hold a slash")
    return name


_Short = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]
Name = Annotated[_Short, AfterValidator(_printable)]
Username = Annotated[Name, AfterValidator(_without_slash)]
Password = Annotated[str, StringConstraints(min_length=8, max_length=1024)]


class SetupState(BaseModel):
    needed: bool = Field(description="True until the first admin exists.")


class FirstAdmin(BaseModel):
    secret: str = Field(max_length=256, description="The one-time secret that the server printed.")
    username: Username
    password: Password


class Credentials(BaseModel):
    username: _Short
    password: str = Field(max_length=1024)


class Session(BaseModel):
    username: str
    role: Role
    csrf_token: str = Field(description="Goes in `X-CSRF-Token` on requests that change anything.")


class PasswordChange(BaseModel):
    current_password: str = Field(max_length=1024)
    new_password: Password


class User(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    username: str = Field(validation_alias="name")
    role: Role
    disabled: bool
    created_at: datetime
    last_sign_in_at: datetime | None


class UserPage(Page[User]):
    pass


class NewUser(BaseModel):
    username: Username
    password: Password
    role: Role


class UserChange(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    role: Role | None = None
    disabled: bool | None = None
    password: Password | None = None


class TokenState(StrEnum):
    ACTIVE = "active"
    EXPIRED = "expired"
    REVOKED = "revoked"
    SUSPENDED = "suspended"


class Token(BaseModel):
    id: int
    name: str
    role: Role = Field(description="What it may do now, which is never more than its owner may.")
    owner: str | None = Field(description="Null for a token from the command line.")
    state: TokenState = Field(description="`suspended` while its owner is disabled.")
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None = Field(description="To within a minute.")


class TokenPage(Page[Token]):
    pass


class NewToken(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Name
    role: Role
    expires_in_days: float | None = Field(90, gt=0, le=36_500, description="Null for never.")


class IssuedToken(Token):
    token: str = Field(description="The secret. It is shown only here.")
