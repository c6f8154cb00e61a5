"""What `linsang index` and `linsang replay` do."""

import gc
import signal
from collections.abc import Callable
from contextlib import closing
from threading import Event, Thread

from linsang.settings import StartupError
from linsang_ingest.allocator import keep_freed_memory
from linsang_ingest.kafka.clients import BrokerError
from linsang_ingest.services import Connection, Subscription
from linsang_ingest.stores import StoreError, Tally
from linsang_ingest.stores.elasticsearch import ElasticsearchStore


def run(
    work: Callable[[Subscription, ElasticsearchStore, Event], Tally],
    subscription: Subscription,
    connection: Connection,
) -> None:
    """SIGINT and SIGTERM end the work after its current batch."""
    # A batch is thousands of objects without a cycle, which the collector would go over many times.
    gc.set_threshold(100_000)
    keep_freed_memory()
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # Not in the handler itself, which may interrupt a wait that holds the event's lock.
        signal.signal(number, lambda *_: Thread(target=stop.set).start())
    try:
        with closing(ElasticsearchStore(connection)) as store:
            tally = work(subscription, store, stop)
    except (BrokerError, StoreError) as error:
        raise StartupError(str(error)) from error
    print(
        f"Events stored: {tally.events.total()}. Stats stored: {tally.stats}. "
        f"Duplicates: {tally.duplicates}. Dead letters: {tally.rejected}."
    )
