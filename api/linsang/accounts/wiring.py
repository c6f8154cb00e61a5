from linsang.accounts.service import Accounts
from linsang.accounts.tokens import Tokens
from linsang.accounts.users import Users
from linsang.database import Database
from linsang.services import Services


def start(services: Services) -> None:
    for service in (Accounts, Tokens, Users):
        services.add(service(services[Database]))
