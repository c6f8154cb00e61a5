"""Roles, each of which may do all that the ones before it may."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    VIEWER = "viewer"
    ANALYST = "analyst"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        order = list(Role)
        return order.index(self) >= order.index(other)

    def capped_at(self, other: "Role") -> "Role":
        return other if self.includes(other) else self


class Credential(StrEnum):
    SESSION = "session"
    TOKEN = "token"
    COMMAND_LINE = "command_line"


@dataclass(frozen=True)
class Caller:
    name: str
    """A user's name, or a token's. That of a user's token is `USER/TOKEN`."""
    role: Role
    credential: Credential = Credential.TOKEN
    user_id: int | None = None
    """Who is signed in, or whose token it is."""
