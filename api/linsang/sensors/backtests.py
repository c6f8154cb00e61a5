"""The backtests that wait for a sensor. One is cancelled by leaving that sensor's orders."""

import secrets
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus

from linsang.problems import ProblemError
from linsang_ingest.agent.messages import BacktestAnswer, BacktestRequest
from linsang_ingest.engine.ruleset import Ruleset


@dataclass(frozen=True)
class _Waiting:
    sensor: str
    request: BacktestRequest
    ruleset: Ruleset
    answer: Future[BacktestAnswer] = field(default_factory=Future)


class SensorBacktests:
    def __init__(self, wake: Callable[[str], None]) -> None:
        self._wake = wake
        self._lock = threading.Lock()
        self._waiting: dict[str, _Waiting] = {}

    @contextmanager
    def order(
        self,
        sensor: str,
        ruleset: Ruleset,
        start: int | None,
        end: int | None,
        only: tuple[int, int] | None,
    ) -> Iterator[tuple[str, Future[BacktestAnswer]]]:
        """Its id and its answer. It is wanted for the length of the block."""
        start, end = (time and max(time, 0) for time in (start, end))
        request = BacktestRequest(id=secrets.token_hex(16), start=start, end=end, only=only)
        with self._lock:
            waiting = self._waiting[request.id] = _Waiting(sensor, request, ruleset)
        self._wake(sensor)
        try:
            yield request.id, waiting.answer
        finally:
            with self._lock:
                self._waiting.pop(request.id, None)
            self._wake(sensor)

    def requests(self, sensor: str) -> list[BacktestRequest]:
        with self._lock:
            return [each.request for each in self._waiting.values() if each.sensor == sensor]

    def ruleset(self, sensor: str, id: str) -> Ruleset:
        with self._lock:
            return self._find(sensor, id).ruleset

    def answer(self, sensor: str, id: str, answer: BacktestAnswer) -> None:
        with self._lock:
            self._find(sensor, id).answer.set_result(answer)
            del self._waiting[id]

    def _find(self, sensor: str, id: str) -> _Waiting:
        waiting = self._waiting.get(id)
        if waiting is None or waiting.sensor != sensor:
            raise ProblemError(HTTPStatus.NOT_FOUND, "Nobody is waiting for that backtest.")
        return waiting
