from linsang.periodic import every
from linsang.pipeline.service import Pipeline
from linsang.services import Services
from linsang.settings import Settings, StartupError
from linsang_ingest.kafka.clients import BrokerError


def start(services: Services) -> None:
    try:
        pipeline = services.add(Pipeline(services.store, services[Settings].kafka))
    except BrokerError as error:
        raise StartupError(str(error)) from error
    if pipeline.watch:
        services.stack.enter_context(every(2, pipeline.watch.look, "The watch on Kafka"))
