from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from linsang.database import Row, now
from linsang.investigations.schemas import InvestigationState


class InvestigationRow(Row):
    """An investigation, and the job that analyses it: the table is the queue."""

    __tablename__ = "investigations"

    number: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    size: Mapped[int]
    sha256: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    created_by: Mapped[str]

    state: Mapped[InvestigationState]
    queued_at: Mapped[datetime] = mapped_column(default=now)
    attempts: Mapped[int] = mapped_column(default=0)
    """How often the job was begun and neither finished nor put back."""
    progress: Mapped[float] = mapped_column(default=0.0)
    error: Mapped[str | None]

    # What the last finished analysis found.
    warnings: Mapped[list[str]] = mapped_column(default=list)
    counts: Mapped[dict[str, int]] = mapped_column(default=dict)
    packets: Mapped[int | None]
    first_packet: Mapped[datetime | None]
    last_packet: Mapped[datetime | None]
    rules_loaded: Mapped[int | None]
    rules_failed: Mapped[int | None]
    home_net: Mapped[str | None]
