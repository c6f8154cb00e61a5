from datetime import datetime

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from linsang.database import Row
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
