from linsang.data_folder import DataFolder
from linsang.flows.beacons import Beacons
from linsang.flows.evidence import Evidence
from linsang.investigations.service import Investigations
from linsang.sensors.service import Sensors
from linsang.services import Services
from linsang_ingest.engine import Engine


def start(services: Services) -> None:
    store = services.store
    evidence = Evidence(services[DataFolder], services[Engine], services[Sensors], store)
    services.interrupts.append(services.add(evidence).stop.set)
    services.add(Beacons(store, services[Investigations]))
