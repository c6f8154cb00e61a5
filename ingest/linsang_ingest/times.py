"""Times, which cross every interface of this package as microseconds since 1970 in UTC."""

from datetime import UTC, datetime, timedelta

SECOND = 1_000_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def from_datetime(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


EARLIEST = 0
LATEST = from_datetime(datetime.max.replace(tzinfo=UTC))


def now() -> int:
    return from_datetime(datetime.now(UTC))


def to_datetime(time: int) -> datetime:
    return _EPOCH + clamp(time) * _MICROSECOND


def clamp(time: int) -> int:
    """The nearest time that an event can have."""
    return min(max(time, EARLIEST), LATEST)


def parse(text: str) -> int:
    """Reads ISO 8601, as UTC if it names no zone. Raises `ValueError`."""
    moment = datetime.fromisoformat(text)
    return from_datetime(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
