"""Limits how often something may be tried. The counts are in memory, and end with the server."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from ipaddress import IPv6Address, ip_network

from linsang.problems import ProblemError

_WINDOW_SECONDS = 600
_MOST_KEYS = 50_000
# One guesser soon locks out only itself. It takes several addresses to lock a user out.
_FOR_A_NAME_FROM_AN_ADDRESS, _FROM_AN_ADDRESS, _FOR_A_NAME = 5, 30, 50


class Throttle:
    """Counts attempts under each key over the last ten minutes."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._attempts: OrderedDict[Hashable, list[float]] = OrderedDict()

    def take(self, limits: Mapping[Hashable, int]) -> float:
        """Counts an attempt and returns 0, or returns the seconds until all keys allow one."""
        with self._lock:
            moment = self._clock()
            recent = {
                key: [at for at in self._attempts.get(key, []) if at + _WINDOW_SECONDS > moment]
                for key in limits
            }
            if full := [times[0] for key, times in recent.items() if len(times) >= limits[key]]:
                return max(full) + _WINDOW_SECONDS - moment
            for key, times in recent.items():
                self._attempts[key] = [*times, moment]
                self._attempts.move_to_end(key)
            while len(self._attempts) > _MOST_KEYS:
                self._attempts.popitem(last=False)
            return 0

    @contextmanager
    def guess(self, address: str | None, name: str) -> Iterator[None]:
        """A try at a password. It counts from its start, so tries sent at once gain nothing, and
        is forgiven if the block succeeds."""
        origin, name = origin_of(address), name.casefold()
        limits: dict[Hashable, int] = {
            (origin, name): _FOR_A_NAME_FROM_AN_ADDRESS,
            (origin, None): _FROM_AN_ADDRESS,
            (None, name): _FOR_A_NAME,
        }
        if seconds := math.ceil(self.take(limits)):
            minutes = math.ceil(seconds / 60)
            error = ProblemError(
                HTTPStatus.TOO_MANY_REQUESTS,
                f"Too many wrong passwords. Try again in {minutes} minute{'s' * (minutes > 1)}.",
            )
            error.headers = {"Retry-After": str(seconds)}
            raise error
        yield
        with self._lock:
            self._attempts.pop((origin, name), None)
            for key in limits:
                del self._attempts.get(key, [])[-1:]


def origin_of(address: str | None) -> str:
    """Whoever has one IPv6 address has its whole /64."""
    with suppress(ValueError):
        full = IPv6Address(address or "")
        return str(full.ipv4_mapped or ip_network((int(full), 64), strict=False))
    return address or ""
