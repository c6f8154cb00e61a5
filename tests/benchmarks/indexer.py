"""Measures `linsang index` between real Kafka and real Elasticsearch, in events per CPU second.

From the checkout: .venv/bin/python -m tests.benchmarks.indexer [--events N] [EVE_FILE]
"""

import argparse
import os
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.services.pipeline import Indexer, send
from tests.services.servers import Elasticsearch, Kafka

from linsang_ingest.kafka.topics import Topics
from linsang_ingest.services import Subscription

from .events import add_arguments, line_of, live_records


def message(record):
    return line_of(record), str(record["flow_id"]), {"linsang-id": record["linsang"]["id"]}


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(messages, folder):
    events = len(messages)
    with closing(Kafka()) as kafka, closing(Elasticsearch(short_lived=False)) as elasticsearch:
        for server in (kafka.start(), elasticsearch.start()):
            server.wait()
        subscription = Subscription(kafka.address)
        topics = Topics(subscription)
        topics.create()
        send(kafka.address, subscription.topic, messages)

        flags = ["--kafka", kafka.address, "--elasticsearch", elasticsearch.url]
        before, started = os.times(), time.monotonic()
        with closing(Indexer(flags, folder / "indexer.log")) as indexer:
            while "Reading partitions" not in indexer.log and indexer.process.poll() is None:
                time.sleep(0.01)
            starting = cpu_seconds(indexer.process.pid)
            while topics.backlog(subscription) and indexer.process.poll() is None:
                time.sleep(0.5)
            seconds = time.monotonic() - started
            indexer.stop()
        after = os.times()

        elasticsearch.request("POST", "/_refresh")
        stored = elasticsearch.request("GET", "/linsang.live.*/_count")["count"]
        if stored != events:
            raise SystemExit(f"{events:,} events were sent, and {stored:,} are stored.")

    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    print(f"{events:,} events of {sum(len(m[0]) for m in messages) / events:.0f} bytes on average")
    print(f"Indexer: {cpu:.2f} CPU s with its start, or {events / cpu:,.0f} events per CPU second")
    print(f"Without its start of {starting:.2f} CPU s: {events / (cpu - starting):,.0f}")
    print(f"Whole pipeline: {seconds:.1f} s, or {events / seconds:,.0f} events a second")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser, events=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure([*map(message, live_records(arguments, folder))], folder)


if __name__ == "__main__":
    main()
