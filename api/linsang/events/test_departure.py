import asyncio
import threading
from contextlib import closing

import pytest
from fastapi import FastAPI

from linsang.events.departure import Cancellable
from linsang_ingest.stores import StoreError
from linsang_ingest.stores.embedded.segments import Segments


def test_a_search_that_would_never_end_stops_when_its_caller_goes(tmp_path):
    app, begun = FastAPI(), threading.Event()

    @app.get("/")
    def search(_: Cancellable):
        with segments.connect() as connection:
            begun.set()
            connection.execute("SELECT max(hash(range)) FROM range(1000000000000000)").fetchall()

    async def receive():
        await asyncio.to_thread(begun.wait)
        return {"type": "http.disconnect"}

    async def send(_):
        pass

    request = {"type": "http", "method": "GET", "path": "/", "query_string": b"", "headers": []}
    with (
        closing(Segments(tmp_path, 1 << 28)) as segments,
        pytest.raises(StoreError, match="cancelled"),
    ):
        asyncio.run(app(request, receive, send))
