"""The parameters by which requests select events."""

from datetime import datetime
from typing import Any

Time = datetime | str | None


def selection(query: str, investigation: str | None, start: Time, end: Time) -> dict[str, Any]:
    first, last = (at.isoformat() if isinstance(at, datetime) else at for at in (start, end))
    return {"q": query, "investigation": investigation, "from": first, "to": last}
