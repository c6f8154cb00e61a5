from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from linsang.database import Row


class RuleStatsRow(Row):
    """Summed over the sensors and the rule's revisions. A rule that was never tried has none."""

    __tablename__ = "rule_stats"

    gid: Mapped[int] = mapped_column(primary_key=True)
    sid: Mapped[int] = mapped_column(primary_key=True)
    checks: Mapped[int]
    matches: Mapped[int]
    alerts: Mapped[int]
    cpu_seconds: Mapped[float]
    first_counted: Mapped[datetime]
    last_alert: Mapped[datetime | None]
