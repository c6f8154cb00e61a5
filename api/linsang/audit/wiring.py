from linsang.audit.service import AuditLog
from linsang.database import Database
from linsang.services import Services


def start(services: Services) -> None:
    services.add(AuditLog(services[Database]))
