"""A page of a table's rows, newest first."""

from collections.abc import Sequence
from typing import TypeVar

from sqlalchemy import Select, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from linsang.database import Row
from linsang.paging import read_cursor, write_cursor

R = TypeVar("R", bound=Row)


def newest_first(
    db: Session, rows: Select[R], number: InstrumentedAttribute[int], limit: int, cursor: str | None
) -> tuple[int, Sequence[R], str | None]:
    """The total, the page and the next cursor. `number` is unique, and rises with each new row."""
    total = db.execute(select(func.count()).select_from(rows.subquery())).scalar_one()
    if cursor:
        rows = rows.where(number < read_cursor(cursor, 1)[0])
    found = db.scalars(rows.order_by(number.desc()).limit(limit + 1)).all()
    more = 0 < limit < len(found)
    following = write_cursor(getattr(found[limit - 1], number.key)) if more else None
    return total, found[:limit], following
