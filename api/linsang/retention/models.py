from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from linsang.database import Row
from linsang.retention.schemas import Cause, Kind


class RemovalRow(Row):
    __tablename__ = "removals"

    id: Mapped[int] = mapped_column(primary_key=True)
    time: Mapped[datetime]
    kind: Mapped[Kind]
    cause: Mapped[Cause]
    size: Mapped[int]
    until: Mapped[datetime]
