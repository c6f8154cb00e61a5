from linsang.pipeline.service import Pipeline
from linsang.services import Services
from linsang.settings import Settings


def start(services: Services) -> None:
    services.add(Pipeline(services.store, services[Settings].kafka))
