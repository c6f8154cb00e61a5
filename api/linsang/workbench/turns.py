"""Shares the engine among the questions that someone is waiting for.

The editor asks again at each pause in typing, so a question is dropped as soon as its asker goes.
"""

import asyncio
from collections.abc import Callable
from http import HTTPStatus
from threading import Event
from typing import TypeVar

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from linsang.problems import ProblemError

T = TypeVar("T")

_AT_ONCE = 3
_WAIT_SECONDS = 60


class Turns:
    def __init__(self) -> None:
        self._room = asyncio.Semaphore(_AT_ONCE)
        self._stops: set[Event] = set()

    async def take(self, request: Request, work: Callable[[Event], T]) -> T:
        """Runs `work` in a thread, with an event that says when to give up. The body is read."""
        stop = Event()

        async def watch() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass
            stop.set()

        watcher = asyncio.create_task(watch())
        self._stops.add(stop)
        try:
            await self._enter()
            try:
                return await run_in_threadpool(work, stop)
            finally:
                self._room.release()
        finally:
            self._stops.discard(stop)
            watcher.cancel()

    def interrupt(self) -> None:
        for stop in self._stops.copy():
            stop.set()

    async def _enter(self) -> None:
        try:
            async with asyncio.timeout(_WAIT_SECONDS):
                await self._room.acquire()
        except TimeoutError:
            raise ProblemError(
                HTTPStatus.SERVICE_UNAVAILABLE, "Too many rules are being tried. Try again later."
            ) from None
