"""The one loop from a source to a store.

The store keeps the source's position with the rows, so the loop has no state of its own: after a
crash at any point it goes on from what was committed.
"""

from collections.abc import Callable

from linsang_ingest.sources import Source
from linsang_ingest.stores import Sink, Tally


def index(source: Source, sink: Sink, on_commit: Callable[[str], None] | None = None) -> Tally:
    """Stores what `source` has beyond the committed position, and accounts for every line.

    `on_commit` hears each new position. It may raise to stop the loop.
    """
    tally = Tally()
    for batch in source.batches(sink.position(source.name)):
        tally += sink.append(batch)
        if on_commit:
            on_commit(batch.position)
    return tally
