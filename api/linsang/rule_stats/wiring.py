from linsang.database import Database
from linsang.rule_stats.service import RuleStats
from linsang.rules.rulesets import Rulesets
from linsang.services import Services


def start(services: Services) -> None:
    services.add(RuleStats(services[Database], services[Rulesets]))
