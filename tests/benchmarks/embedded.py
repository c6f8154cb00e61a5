"""Measures the embedded store on a live sensor's spool, in events per CPU second.

From the checkout: .venv/bin/python -m tests.benchmarks.embedded [--events N] [EVE_FILE]
"""

import argparse
import tempfile
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

from linsang_ingest.indexer import index
from linsang_ingest.sources.files import FileSource
from linsang_ingest.stores import Order, Selection
from linsang_ingest.stores.embedded import EmbeddedStore

from .events import add_arguments, line_of, live_records

# The spool is read twice a second, so these are the batches of sensors at 50,000, 5,000 and 200.
BATCHES = (25_000, 2500, 100)
MOST_BATCHES = 100


def measure(lines, batch, folder):
    spool = folder / "spool.ndjson"
    spool.write_bytes(b"".join(lines))
    source = FileSource("spool", spool, spool.stat().st_size * batch // len(lines))
    with closing(EmbeddedStore(folder / f"store-{batch}")) as store:
        cpu, wall = time.process_time(), time.monotonic()
        index(source, store.live())
        counted = sum(arrivals.stored.total() for arrivals in store.upkeep.arrivals({}))
        cpu, wall = time.process_time() - cpu, time.monotonic() - wall
        stored = store.search(Selection(), Order.ASCENDING, 0).total
    if not len(lines) == stored == counted:
        raise SystemExit(f"{len(lines):,} events were sent, and {stored:,} are stored.")
    print(
        f"Batches of {batch:,}: {stored / cpu:,.0f} events per CPU second, "
        f"{stored / wall:,.0f} a second; {cpu / stored * batch * 1000:.0f} CPU ms a batch"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser, events=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        lines = [line_of(record) + b"\n" for record in live_records(arguments, Path(name))]
        print(f"{len(lines):,} events of {sum(map(len, lines)) / len(lines):.0f} bytes on average")
        for batch in BATCHES:
            measure([*islice(lines, batch * MOST_BATCHES)], batch, Path(name))


if __name__ == "__main__":
    main()
