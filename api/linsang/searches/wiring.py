from linsang.database import Database
from linsang.searches.service import Searches
from linsang.services import Services


def start(services: Services) -> None:
    services.add(Searches(services[Database]))
