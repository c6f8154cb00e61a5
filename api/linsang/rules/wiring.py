from linsang.data_folder import DataFolder
from linsang.database import Database
from linsang.rules.rulesets import Rulesets
from linsang.rules.service import Rules
from linsang.services import Services
from linsang.settings import Settings
from linsang_ingest.engine import Engine


def start(services: Services) -> None:
    settings, database = services[Settings], services[Database]
    rulesets = services.add(Rulesets(database, settings.home_net))
    rules = services.add(
        Rules(database, services[DataFolder], services[Engine], settings.starter_rules, rulesets)
    )
    services.interrupts.append(rules.stop)
