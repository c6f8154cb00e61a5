"""A topic and an index prefix of one test's own, with real `linsang index` processes between."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from threading import Event

from confluent_kafka import Consumer, Producer, TopicPartition

from linsang.sample import sample_capture
from linsang.settings import Settings
from linsang_ingest.engine import Analysis, Engine, Limits
from linsang_ingest.kafka.clients import BrokerError
from linsang_ingest.kafka.topics import Topics
from linsang_ingest.services import Connection, Subscription
from linsang_ingest.stores import Order, Selection
from linsang_ingest.stores.elasticsearch import ElasticsearchStore

LINSANG = Path(sys.executable).with_name("linsang")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("LINSANG_")}


def linsang(*arguments, **variables):
    return subprocess.run(
        [LINSANG, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=ENVIRONMENT | variables,
        timeout=120,
    )


def sample_eve(folder):
    """The real engine's lines for the sample capture, but for its stats."""
    capture, rules = folder / "sample.pcap", [Settings.starter_rules]
    capture.write_bytes(sample_capture())
    analysis = Analysis(capture, rules, Settings.home_net, "sensor", "1", folder)
    engine = Engine(Settings.engine, folder / "cache", Limits(120, 4 << 30))
    engine.analyse(analysis, Event(), lambda _: None)
    lines = analysis.events.read_bytes().splitlines()
    return [line for line in lines if json.loads(line)["event_type"] != "stats"]


def message(line):
    """As a sensor sends a line: its value, key and headers."""
    record = json.loads(line)
    return line, str(record.get("flow_id", "")), {"linsang-id": record["linsang"]["id"]}


def copies(eve, runs):
    """The same traffic, as so many other runs of the engine would have logged it."""
    return [line.replace(b'"sensor-1-', b'"sensor-%x-' % run) for run in runs for line in eve]


def send(brokers, topic, messages):
    producer = Producer(
        {"bootstrap.servers": brokers, "enable.idempotence": True, "compression.type": "lz4"}
    )
    failures = []
    for count, (value, key, headers) in enumerate(messages, 1):
        producer.produce(
            topic, value, key, headers=headers, on_delivery=lambda e, _: e and failures.append(e)
        )
        if count % 50_000 == 0:
            producer.flush(120)
    assert (producer.flush(120), failures) == (0, [])


class Indexer:
    def __init__(self, flags, log):
        self._log = log
        with log.open("w") as file:
            self.process = subprocess.Popen(
                [LINSANG, "index", *flags], stdout=file, stderr=file, env=ENVIRONMENT
            )

    @property
    def log(self):
        return self._log.read_text()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(60)

    def close(self):
        self.stop(signal.SIGKILL)
        print(self.log)  # Pytest shows it if the test failed.


class Pipeline:
    def __init__(self, kafka, elasticsearch, name, folder, eventually, stack):
        self.name = name
        self.subscription = Subscription(kafka.address, name, name)
        self.topics = Topics(self.subscription)
        self.topics.create()
        connection = Connection(elasticsearch.url, prefix=name)
        self.store = stack.enter_context(closing(ElasticsearchStore(connection)))
        self.flags = [
            *("--kafka", kafka.address, "--kafka-topic", name, "--kafka-group", name),
            *("--elasticsearch", elasticsearch.url, "--elasticsearch-prefix", name),
        ]
        self._elasticsearch = elasticsearch
        self._folder = folder
        self._eventually = eventually
        self._stack = stack
        assert self.backlog() == 0

    def send(self, messages):
        send(self.subscription.brokers, self.name, messages)

    def start_indexer(self, *flags):
        log = self._folder / f"indexer-{len(list(self._folder.iterdir()))}.log"
        return self._stack.enter_context(closing(Indexer([*self.flags, *flags], log)))

    def backlog(self, subscription=None):
        return self._waiting(subscription or self.subscription, self.topics.backlog)

    def drained(self):
        """Waits until all is committed, and returns the events that are then stored."""
        self._eventually(lambda: self.backlog() == 0)
        self._elasticsearch.request("POST", f"/{self.name}.*/_refresh")
        pages = [self.store.search(Selection(), Order.ASCENDING, 10_000)]
        while cursor := pages[-1].cursor:
            pages.append(self.store.search(Selection(), Order.ASCENDING, 10_000, cursor))
        return [event for page in pages for event in page.events]

    def dead_letters(self):
        """The value and headers of each that waits for a replay."""
        dead = self.subscription.dead_letters
        [offsets] = self._waiting(dead, self.topics.waiting).values()
        if not offsets:
            return []
        settings = {"bootstrap.servers": dead.brokers, "group.id": "-", "enable.auto.commit": False}
        with closing(Consumer(settings)) as consumer:
            consumer.assign([TopicPartition(dead.topic, 0, offsets.start)])
            return [(m.value(), dict(m.headers())) for m in consumer.consume(len(offsets), 60)]

    def _waiting(self, subscription, ask):
        """A broker that has just started cannot yet answer about groups."""

        def answer():
            with suppress(BrokerError):
                return [ask(subscription)]

        return self._eventually(answer)[0]
