"""Cancels a request's searches when its caller goes away."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Request

from linsang_ingest.stores.cancellation import CURRENT, Cancellation

_AGAIN_SECONDS = 0.05


async def _watched(request: Request) -> AsyncIterator[None]:
    cancellation = Cancellation()

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        # Not in the pool of the requests, which may be full of the very searches to be stopped.
        while await asyncio.to_thread(cancellation.cancel):
            await asyncio.sleep(_AGAIN_SECONDS)

    watcher = asyncio.create_task(watch())
    # The threads that serve this request get a copy of its context.
    token = CURRENT.set(cancellation)
    try:
        yield
    finally:
        CURRENT.reset(token)
        watcher.cancel()


Cancellable = Annotated[None, Depends(_watched, scope="function")]
"""Only for a request without a body, as it takes whatever the caller sends."""
