from typing import IO

from linsang.database import Database
from linsang.events.service import Events
from linsang.flows.evidence import Evidence
from linsang.flows.summary import summarise
from linsang.services import Services
from linsang.triage.inbox import Inbox
from linsang.triage.service import Triage


def start(services: Services) -> None:
    database, store = services[Database], services.store

    def packets(investigation: str | None, flow_id: int) -> IO[bytes]:
        flow = summarise(store, investigation, flow_id)
        return services[Evidence].packets(investigation, flow)

    inbox = services.add(Inbox(database, store))
    services.add(Triage(database, store, services[Events], inbox, packets))
