"""Measures the embedded store on a live sensor's spool, in events a second.

From the checkout: .venv/bin/python -m tests.benchmarks.embedded [--events N] [EVE_FILE]
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path
from threading import Event

from linsang_ingest.indexer import index
from linsang_ingest.sources.spool import SpoolSource
from linsang_ingest.stores import Order, Selection
from linsang_ingest.stores.embedded import EmbeddedStore

from .events import add_arguments, line_of, live_records

# A spool is read twice a second, so these are the batches of sensors at 5,000 and 200 a second.
BATCHES = (2500, 100)
MOST_BATCHES = 100
SEGMENT = 8 << 20


class StopWhenIdle(Event):
    def wait(self, timeout=None):
        self.set()


def spool_of(lines, folder, **options):
    folder.mkdir()
    (folder / "FORMAT").write_text("1\n")
    each = SEGMENT * len(lines) // sum(map(len, lines))
    for start in range(0, len(lines), each):
        (folder / f"{start:016x}.ndjson").write_bytes(b"".join(lines[start : start + each]))
    return SpoolSource(folder, StopWhenIdle(), **options)


def measure(name, lines, folder, **options):
    source = spool_of(lines, folder / f"spool {name}", **options)
    with closing(EmbeddedStore(folder / name)) as store:
        cpu, wall = time.process_time(), time.monotonic()
        index(source, store.live())
        counted = sum(arrivals.stored.total() for arrivals in store.upkeep.arrivals({}))
        cpu, wall = time.process_time() - cpu, time.monotonic() - wall
        stored = store.search(Selection(), Order.ASCENDING, 0).total
    if not len(lines) == stored == counted:
        raise SystemExit(f"{len(lines):,} events were sent, and {stored:,} are stored.")
    print(f"{name}: {stored / wall:,.0f} events a second, {stored / cpu:,.0f} per CPU second")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser, events=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        lines = [line_of(record) + b"\n" for record in live_records(arguments, Path(name))]
        print(f"{len(lines):,} events of {sum(map(len, lines)) / len(lines):.0f} bytes on average")
        measure("A backlog", lines, Path(name))
        for batch in BATCHES:
            some, size = lines[: batch * MOST_BATCHES], sum(map(len, lines)) * batch // len(lines)
            measure(f"Batches of {batch:,}", some, Path(name), batch_size=size)


if __name__ == "__main__":
    main()
