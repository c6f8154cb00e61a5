from linsang.pipeline.schemas import KafkaState, PipelineState, StoreState
from linsang_ingest.kafka.clients import BrokerError
from linsang_ingest.kafka.topics import Topics
from linsang_ingest.services import Subscription
from linsang_ingest.stores import Store, StoreError
from linsang_ingest.stores.elasticsearch import ElasticsearchStore


class Pipeline:
    def __init__(self, store: Store, subscription: Subscription | None) -> None:
        self._store = store
        self._topics = Topics(subscription) if subscription else None

    def state(self) -> PipelineState:
        kafka = _kafka_state(self._topics) if self._topics else None
        return PipelineState(store=self.store_state(), kafka=kafka)

    def store_state(self) -> StoreState:
        remote = isinstance(self._store, ElasticsearchStore)
        state = StoreState(kind="elasticsearch" if remote else "embedded", error=None)
        try:
            self._store.check()
        except StoreError as error:
            state.error = str(error)
        return state


def _kafka_state(topics: Topics) -> KafkaState:
    events = topics.subscription
    state = KafkaState(topic=events.topic, backlog=None, dead_letters=None, error=None)
    try:
        state.backlog = topics.backlog(events)
        state.dead_letters = topics.backlog(events.dead_letters)
    except BrokerError as error:
        state.error = str(error)
    return state
