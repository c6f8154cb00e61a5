"""The topic of events and its dead-letter topic: making them, and asking how much waits in them."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from confluent_kafka import (
    Consumer,
    KafkaError,
    KafkaException,
    TopicCollection,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, OffsetSpec, TopicDescription
from confluent_kafka.cimpl import NewTopic

from linsang_ingest.kafka.clients import (
    BrokerError,
    UnreachableError,
    client_settings,
    explaining,
    refusal,
)
from linsang_ingest.services import Subscription

LARGEST_DEAD_LETTER = 64 << 20
"""A message that only just fitted its own topic must still fit with the reason added."""

_PARTITIONS = 8
_DEAD_LETTER_SETTINGS = {
    "max.message.bytes": str(LARGEST_DEAD_LETTER),
    "retention.ms": str(30 * 86_400_000),
}
_REQUEST_SECONDS = 5


class Topics:
    def __init__(self, subscription: Subscription) -> None:
        self.subscription = subscription
        self._complaints: deque[KafkaError] = deque(maxlen=32)
        self._admin = self._connect()
        self._readers: dict[str, Consumer] = {}

    def create(self) -> None:
        """Makes those that are missing. One that exists is left as it is."""
        events, dead = self.subscription.topic, self.subscription.dead_letters.topic
        for topic in (
            NewTopic(events, _PARTITIONS),
            NewTopic(dead, 1, config=_DEAD_LETTER_SETTINGS),
        ):
            with self._asking(f"create the topic {topic.topic}"):
                if self._describe(topic.topic) is None:
                    asked = self._admin.create_topics([topic], request_timeout=_REQUEST_SECONDS)
                    error = asked[topic.topic].exception()
                    if error and error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                        raise error

    def generation(self, topic: str) -> str:
        """Kafka's id for a topic, which tells it from an earlier one of the same name."""
        with self._asking(f"describe the topic {topic}"):
            description = self._describe(topic)
        if description is None:
            raise BrokerError(f"Kafka at {self.subscription.brokers} has no topic {topic}.")
        id: Any = description.topic_id  # The client's stubs lack its methods.
        halves = id.get_most_significant_bits(), id.get_least_significant_bits()
        return "".join(f"{half % 2**64:016x}" for half in halves)

    def waiting(self, subscription: Subscription) -> dict[int, range]:
        """For each partition, the offsets that the group has still to commit."""
        with self._asking(f"read the offsets of {subscription.topic}"):
            description = self._describe(subscription.topic)
            if description is None:
                return {}
            partitions = [TopicPartition(subscription.topic, p.id) for p in description.partitions]
            committed = self._committed(subscription.group, partitions)
            first = self._offsets(partitions, OffsetSpec.earliest())
            end = self._offsets(partitions, OffsetSpec.latest())
        return {
            p.partition: range(max(p.offset, first[p.partition]), end[p.partition])
            for p in committed
        }

    def backlog(self, subscription: Subscription) -> int:
        return sum(map(len, self.waiting(subscription).values()))

    def _connect(self) -> AdminClient:
        settings = client_settings(self.subscription)
        settings["error_cb"] = self._complaints.append
        return AdminClient(settings)

    @contextmanager
    def _asking(self, action: str) -> Iterator[None]:
        try:
            with explaining(self.subscription, action):
                yield
        except UnreachableError as error:
            # A request only times out. Why no connection was made is told apart from it.
            self._admin.poll(0)
            complaints = list(self._complaints)
            self._complaints.clear()
            # A client whose broker has restarted may never find the group's coordinator again.
            self._admin, self._readers = self._connect(), {}
            for complaint in complaints:
                if cause := refusal(self.subscription, complaint):
                    raise cause from error
            if _is_hung_up_on(complaints):
                raise UnreachableError(
                    f"{error} If it is running, check --kafka-tls and --kafka-user."
                ) from error
            raise

    def _committed(self, group: str, partitions: list[TopicPartition]) -> list[TopicPartition]:
        # By a consumer that never joins the group. Asked the same, the admin client crashes the
        # process if the group's coordinator has just moved or started.
        if (reader := self._readers.get(group)) is None:
            settings = {"group.id": group, "enable.auto.commit": False}
            reader = self._readers[group] = Consumer(client_settings(self.subscription) | settings)
        reader.poll(0)  # Or its complaints would pile up.
        committed = reader.committed(partitions, _REQUEST_SECONDS)
        if error := next((partition.error for partition in committed if partition.error), None):
            raise KafkaException(error)
        return committed

    def _offsets(self, partitions: list[TopicPartition], which: OffsetSpec) -> dict[int, int]:
        asked = self._admin.list_offsets(
            dict.fromkeys(partitions, which), request_timeout=_REQUEST_SECONDS
        )
        return {partition.partition: answer.result().offset for partition, answer in asked.items()}

    def _describe(self, topic: str) -> TopicDescription | None:
        asked = self._admin.describe_topics(
            TopicCollection([topic]), request_timeout=_REQUEST_SECONDS
        )
        error = asked[topic].exception()
        if error and error.args[0].code() == KafkaError.UNKNOWN_TOPIC_OR_PART:
            return None
        description: TopicDescription = asked[topic].result()
        return description


def _is_hung_up_on(complaints: list[KafkaError]) -> bool:
    """Connections are made and then fail, as they do on a listener of another protocol."""
    never_made = any("Connect to" in c.str() or c.code() == KafkaError._RESOLVE for c in complaints)
    return bool(complaints) and not never_made
