"""Measures `linsang index` between real Kafka and real Elasticsearch, in events per CPU second.

From the checkout: .venv/bin/python -m tests.benchmarks.indexer [--events N] [EVE_FILE]
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from contextlib import closing
from itertools import count, islice
from pathlib import Path

from tests.services.pipeline import Indexer, sample_eve, send
from tests.services.servers import Elasticsearch, Kafka

from linsang_ingest.kafka.topics import Topics
from linsang_ingest.services import Subscription


def messages(lines):
    """The lines over and over, each time with new identities."""
    records = [json.loads(line) for line in lines]
    for run in count():
        for number, record in enumerate(records):
            identity = f"benchmark-{run:x}-0-{number}"
            line = json.dumps(record | {"linsang": {"id": identity}}, separators=(",", ":"))
            yield line, str(record.get("flow_id", 0) + run), {"linsang-id": identity}


def measure(lines, events, folder):
    with closing(Kafka()) as kafka, closing(Elasticsearch(short_lived=False)) as elasticsearch:
        for server in (kafka.start(), elasticsearch.start()):
            server.wait()
        subscription = Subscription(kafka.address)
        topics = Topics(subscription)
        topics.create()
        send(kafka.address, subscription.topic, islice(messages(lines), events))

        flags = ["--kafka", kafka.address, "--elasticsearch", elasticsearch.url]
        before, started = os.times(), time.monotonic()
        with closing(Indexer(flags, folder / "indexer.log")) as indexer:
            while topics.backlog(subscription) and indexer.process.poll() is None:
                time.sleep(0.5)
            seconds = time.monotonic() - started
            indexer.stop()
        after = os.times()

        elasticsearch.request("POST", "/_refresh")
        stored = elasticsearch.request("GET", "/linsang.*/_count")["count"]
        if stored != events:
            raise SystemExit(f"{events:,} events were sent, and {stored:,} are stored.")

    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    print(f"{events:,} events of {statistics.mean(map(len, lines)):.0f} bytes on average")
    print(f"Indexer: {cpu:.2f} CPU s with its start, or {events / cpu:,.0f} events per CPU second")
    print(f"Whole pipeline: {seconds:.1f} s, or {events / seconds:,.0f} events a second")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eve", type=Path, nargs="?", help="by default, that of the sample capture")
    parser.add_argument("--events", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lines = arguments.eve.read_bytes().splitlines() if arguments.eve else sample_eve(folder)
        measure(lines, arguments.events, folder)


if __name__ == "__main__":
    main()
