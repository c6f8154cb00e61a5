"""Runs the indexer from Kafka to Elasticsearch, on live events or on dead letters."""

import logging
from contextlib import closing, suppress
from functools import partial
from threading import Event

from linsang_ingest.indexer import index
from linsang_ingest.kafka.clients import UnreachableError
from linsang_ingest.kafka.patience import StoppedError, persist
from linsang_ingest.kafka.source import KafkaSource
from linsang_ingest.kafka.topics import Topics
from linsang_ingest.services import Subscription
from linsang_ingest.sources import Batch
from linsang_ingest.stores import Tally, UnavailableError
from linsang_ingest.stores.elasticsearch import ElasticsearchStore

_log = logging.getLogger(__name__)


class _PatientSink:
    """Does not return until each line is in the store or among the dead letters."""

    def __init__(
        self, store: ElasticsearchStore, source: KafkaSource, stop: Event, replaying: bool
    ) -> None:
        self._replaying = replaying
        self._store = store
        self._source = source
        self._stop = stop
        self.total = Tally()

    def position(self, source: str) -> str | None:
        return None

    def append(self, batch: Batch) -> Tally:
        tally, faults = persist(partial(self._store.write_live, batch), self._stop)
        if faults:
            persist(partial(self._source.set_aside, batch, faults), self._stop)
            _log.warning("Dead letters: %d. The first: %s", len(faults), faults[min(faults)])
        if self._replaying:
            stored = [number for number in range(len(batch.lines)) if number not in faults]
            persist(partial(self._store.note_replayed, batch, stored), self._stop)
        elif faults:
            persist(partial(self._store.note_rejected, batch, faults), self._stop)
        self.total += tally
        return tally


def follow(subscription: Subscription, store: ElasticsearchStore, stop: Event) -> Tally:
    """Indexes until `stop` is set. Waits for a service that is away, but not for a wrong setting.

    Raises `StoreError` and `BrokerError`.
    """
    topics = Topics(subscription)
    try:
        persist(topics.create, stop, (UnreachableError,))
        persist(store.check, stop, (UnavailableError,))
    except StoppedError:
        return Tally()
    with closing(KafkaSource(topics, subscription, stop)) as source:
        source.follow()
        return _drain(source, store, stop, replaying=False)


def replay(subscription: Subscription, store: ElasticsearchStore, stop: Event) -> Tally:
    """Tries the dead letters that wait now. Those that fail again wait for the next replay.

    Raises `StoreError` and `BrokerError`.
    """
    store.check()
    topics = Topics(subscription)
    waiting = topics.waiting(subscription.dead_letters)
    with closing(KafkaSource(topics, subscription.dead_letters, stop)) as source:
        source.read_only(waiting)
        return _drain(source, store, stop, replaying=True)


def _drain(source: KafkaSource, store: ElasticsearchStore, stop: Event, replaying: bool) -> Tally:
    sink = _PatientSink(store, source, stop, replaying)
    with suppress(StoppedError):
        index(source, sink)
    return sink.total
