from linsang.data_folder import DataFolder
from linsang.database import Database
from linsang.investigations.analysis import Analyser
from linsang.investigations.queue import JobQueue
from linsang.investigations.service import Investigations
from linsang.rules.service import Rules
from linsang.services import Services
from linsang.settings import Settings
from linsang_ingest.engine import Engine


def start(services: Services) -> None:
    database, folder, store = services[Database], services[DataFolder], services.store
    home_net = services[Settings].home_net
    analyser = Analyser(folder, services[Engine], services[Rules], store, home_net)
    queue = services.add(JobQueue(database, analyser))
    queue.start()
    services.stack.callback(queue.stop)
    services.add(Investigations(database, folder, store, queue))
