from linsang.sensors.schemas import Sensor


class Sensors:
    def reports(self) -> list[Sensor]:
        return []
