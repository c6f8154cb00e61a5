from linsang.data_folder import DataFolder
from linsang.database import Database
from linsang.rules.rulesets import Rulesets
from linsang.rules.rulesets.history import History
from linsang.rules.search import RuleSearch
from linsang.rules.service import Rules
from linsang.rules.tuning.service import Tuning
from linsang.rules.tuning.variables import Variables
from linsang.services import Services
from linsang.settings import Settings
from linsang_ingest.engine import Engine


def start(services: Services) -> None:
    settings, database, engine = services[Settings], services[Database], services[Engine]
    rulesets = services.add(Rulesets(database, services[DataFolder], engine))
    services.interrupts.append(rulesets.stop.set)
    rulesets.start(settings.starter_rules.read_bytes(), settings.home_net)
    search = services.add(RuleSearch(database, rulesets))
    services.add(History(database))
    services.add(Rules(rulesets, search))
    services.add(Tuning(rulesets, search))
    services.add(Variables(rulesets, engine))
