from linsang.data_folder import DataFolder
from linsang.database import Database
from linsang.rules.service import Rules
from linsang.services import Services
from linsang.settings import Settings
from linsang_ingest.engine import Engine


def start(services: Services) -> None:
    starter = services[Settings].starter_rules
    rules = services.add(Rules(services[Database], services[DataFolder], services[Engine], starter))
    services.interrupts.append(rules.stop)
