from datetime import datetime

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from linsang.database import Row, now
from linsang.rules.schemas import RuleOrigin


class RuleRow(Row):
    """A rule in use. Only one holds each gid and sid."""

    __tablename__ = "rules"
    __table_args__ = (UniqueConstraint("sid", "gid"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    sid: Mapped[int]
    gid: Mapped[int]
    rev: Mapped[int]
    origin: Mapped[RuleOrigin] = mapped_column(index=True)
    created_at: Mapped[datetime]
    message: Mapped[str]
    text: Mapped[str]
    """On one line."""


class RulesetRow(Row):
    """The rules and variables at one moment. It never changes, and its number is never reused."""

    __tablename__ = "rulesets"
    __table_args__ = ({"sqlite_autoincrement": True},)

    number: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    digest: Mapped[str]
    """SHA-256 of its variables and its files' names and contents."""
    address_groups: Mapped[dict[str, str]] = mapped_column(JSON)


class ContentRow(Row):
    """A file's text, shared by the rulesets that have it."""

    __tablename__ = "ruleset_contents"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    gzip: Mapped[bytes]


class RulesetFileRow(Row):
    __tablename__ = "ruleset_files"

    ruleset: Mapped[int] = mapped_column(
        ForeignKey(RulesetRow.number, ondelete="CASCADE"), primary_key=True
    )
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    sha256: Mapped[str] = mapped_column(ForeignKey(ContentRow.sha256))
