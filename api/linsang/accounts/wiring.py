from linsang.accounts.service import Accounts
from linsang.database import Database
from linsang.services import Services


def start(services: Services) -> None:
    services.add(Accounts(services[Database]))
