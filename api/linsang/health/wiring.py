from linsang.health.backlog import INTERVAL_SECONDS, Backlog
from linsang.health.diagnosis import Diagnosis
from linsang.ledger.service import Ledger
from linsang.periodic import every
from linsang.pipeline.service import Pipeline
from linsang.retention.service import Retention
from linsang.sensors.service import Sensors
from linsang.services import Services


def start(services: Services) -> None:
    parts = services[Sensors], services[Pipeline], services[Ledger], services[Retention]
    services.add(Diagnosis(*parts))
    backlog = services.add(Backlog(services[Pipeline]))
    if services[Pipeline].watch:
        services.stack.enter_context(every(INTERVAL_SECONDS, backlog.note, "Kafka's backlog"))
