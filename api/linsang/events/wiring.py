from linsang.events.service import Events
from linsang.investigations.service import Investigations
from linsang.services import Services


def start(services: Services) -> None:
    services.add(Events(services.store, services[Investigations]))
