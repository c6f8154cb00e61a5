from linsang.pipeline.progress import Progress, ProgressWatch, read_kafka
from linsang.pipeline.schemas import PipelineState, StoreState
from linsang_ingest.kafka.topics import Topics
from linsang_ingest.services import Subscription
from linsang_ingest.stores import Store, StoreError
from linsang_ingest.stores.elasticsearch import ElasticsearchStore


class Pipeline:
    def __init__(self, store: Store, subscription: Subscription | None) -> None:
        self._store = store
        self._topics = Topics(subscription) if subscription else None
        self.watch = ProgressWatch(subscription) if subscription else None

    def state(self) -> PipelineState:
        kafka = read_kafka(self._topics)[0] if self._topics else None
        return PipelineState(store=self.store_state(), kafka=kafka)

    def progress(self) -> Progress | None:
        """As last seen, so it never waits for Kafka. `None` without Kafka."""
        return self.watch.latest if self.watch else None

    def store_state(self) -> StoreState:
        remote = isinstance(self._store, ElasticsearchStore)
        state = StoreState(kind="elasticsearch" if remote else "embedded", error=None)
        try:
            self._store.check()
        except StoreError as error:
            state.error = str(error)
        return state
