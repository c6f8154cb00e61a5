"""Measures the flow, host, conversation and beacon views on the embedded store.

From the checkout: .venv/bin/python -m tests.benchmarks.flows [--events N] [EVE_FILE]
"""

import argparse
import shutil
import tempfile
import time
from contextlib import closing
from ipaddress import ip_address
from itertools import islice
from pathlib import Path

from linsang.flows import beacons, hosts
from linsang.flows.conversations import conversations
from linsang.flows.records import flows_in
from linsang.flows.schemas import ConversationOrder, Transport
from linsang.flows.summary import summarise
from linsang_ingest.indexer import index
from linsang_ingest.stores import Order, Selection
from linsang_ingest.stores.embedded import EmbeddedStore

from .embedded import spool_of
from .events import add_arguments, line_of, live_records

PART = 200_000
DAY = 86_400


def fill(store, arguments, folder):
    """With a day of events, in which each flow starts at the time of its record."""

    def started(record):
        times = dict.fromkeys(("start", "end"), record["timestamp"])
        return record | {"flow": record["flow"] | times} if "flow" in record else record

    records = map(started, live_records(arguments, folder, rate=arguments.events / DAY))
    for part in range(0, arguments.events, PART):
        lines = [line_of(record) + b"\n" for record in islice(records, PART)]
        spool = folder / f"spool {part}"
        index(spool_of(lines, spool), store.live())
        shutil.rmtree(spool)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser, events=10_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, closing(EmbeddedStore(Path(name) / "s")) as store:
        fill(store, arguments, Path(name))
        whole = Selection()
        flows = store.search(flows_in(whole), Order.ASCENDING, 1)
        print(f"{store.search(whole, Order.ASCENDING, 0).total:,} events, {flows.total:,} flows")
        [flow] = flows.events
        address, order = ip_address(flow["src_ip"]), ConversationOrder.BYTES
        for view, ask in {
            "A flow": lambda: summarise(store, None, flow["flow_id"]),
            "A host": lambda: hosts.describe(store, whole, address, 100),
            "Its names": lambda: hosts.names(store, whole, address),
            "Conversations": lambda: conversations(store, whole, Transport.TCP, order, 100, 0),
            "Beacons": lambda: beacons.rank(store, whole),
        }.items():
            cpu, wall = time.process_time(), time.monotonic()
            ask()
            print(f"{view}: {time.monotonic() - wall:.2f} s, {time.process_time() - cpu:.2f} CPU s")


if __name__ == "__main__":
    main()
