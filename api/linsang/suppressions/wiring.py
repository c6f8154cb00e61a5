from linsang.database import Database
from linsang.rules.rulesets import Rulesets
from linsang.services import Services
from linsang.suppressions.service import Suppressions


def start(services: Services) -> None:
    services.add(Suppressions(services[Database], services.store, services[Rulesets]))
