from linsang.events.service import Events
from linsang.investigations.service import Investigations
from linsang.services import Services


def start(services: Services) -> None:
    events = services.add(Events(services.store, services[Investigations]))
    services.interrupts.append(events.stopping.set)
