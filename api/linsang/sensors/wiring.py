from linsang.sensors.service import Sensors
from linsang.services import Services


def start(services: Services) -> None:
    services.add(Sensors())
