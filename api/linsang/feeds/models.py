from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from linsang.database import Row
from linsang.feeds.schemas import Checksum


class FeedRow(Row):
    """Where a source comes from, and how its last update went. Its rules are in the rulesets."""

    __tablename__ = "feeds"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    deleted: Mapped[bool] = mapped_column(default=False)
    """The row stays, as a rollback may bring its rules back."""
    index_key: Mapped[str | None]
    url: Mapped[str | None]
    header: Mapped[str | None]
    checksum: Mapped[Checksum | None]
    interval_hours: Mapped[int | None]

    version: Mapped[str | None]
    """The SHA-256 of the last download that was taken."""
    published_checksum: Mapped[str | None]
    etag: Mapped[str | None]
    last_modified: Mapped[str | None]
    checked_at: Mapped[datetime | None]
    succeeded_at: Mapped[datetime | None]
    changed_at: Mapped[datetime | None]
    ruleset: Mapped[int | None]
    problem: Mapped[str | None]

    @property
    def source(self) -> str:
        return f"feed-{self.id}"


class ProxyRow(Row):
    """There is one, or none."""

    __tablename__ = "feed_proxy"

    url: Mapped[str] = mapped_column(primary_key=True)
