"""What a ruleset is made from, and what was made of it. Files are named by their SHA-256."""

import json
from http import HTTPStatus

from pydantic import BaseModel

from linsang.problems import ProblemError
from linsang.rules.rulesets.schemas import Rejection
from linsang.rules.schemas import RuleOrigin
from linsang.rules.tuning.adjustments import Adjustment
from linsang.rules.tuning.conf import TuningFile

FORMAT = 1

STARTER, STARTER_FILE = "starter", "starter.rules"
LOCAL, LOCAL_FILE = "local", "local.rules"

Groups = dict[str, str]


class Source(BaseModel):
    id: str
    name: str
    files: dict[str, str] = {}
    """By their paths in the source."""
    enabled: bool = True
    version: str | None = None
    """The SHA-256 of a feed's download."""

    @property
    def origin(self) -> RuleOrigin:
        return RuleOrigin(self.id) if self.id in (STARTER, LOCAL) else RuleOrigin.FEED


class State(BaseModel):
    """All that users decide. A rollback brings back an earlier one."""

    sources: list[Source] = [
        Source(id=STARTER, name="Starter rules"),
        Source(id=LOCAL, name="Local rules"),
    ]
    tuning: dict[TuningFile, str] = {}
    adjustments: list[Adjustment] = []
    home_net: str = "any"
    """The server's flag, which holds until `address_groups` has HOME_NET."""
    address_groups: Groups = {}
    port_groups: Groups = {}
    sensors: dict[str, Groups] = {}
    sensor_ports: list[str] = []
    """Which of the sensors' own variables hold ports."""

    def source(self, id: str) -> Source | None:
        return next((source for source in self.sources if source.id == id), None)

    def variables(self, sensor: str | None = None) -> tuple[Groups, Groups]:
        """The address groups and port groups that differ from the engine's own."""
        addresses, ports = {"HOME_NET": self.home_net} | self.address_groups, dict(self.port_groups)
        for name, value in self.sensors.get(sensor or "", {}).items():
            (ports if name in self.sensor_ports else addresses)[name] = value
        return addresses, ports

    def variable_changes(self, new: "State") -> list[tuple[str, str]]:
        """Each changed variable's name, and a sentence about it."""
        before, after = self._values(), new._values()
        return [
            (name, f"{name}{where}: {was} \u2192 {after.get((name, where), 'default')}")
            for name, where in before | after
            if (was := before.get((name, where), "default")) != after.get((name, where), "default")
        ]

    def _values(self) -> dict[tuple[str, str], str]:
        addresses, ports = self.variables()
        places = {"": addresses | ports} | {f" on {s}": own for s, own in self.sensors.items()}
        return {(name, where): v for where, values in places.items() for name, v in values.items()}


class Manifest(BaseModel):
    format: int = FORMAT
    state: State = State()
    files: dict[str, str] = {}
    """The rule files that the engine is given."""
    data: dict[str, str] = {}
    rejections: list[Rejection] = []
    threshold_problems: dict[int, str] = {}
    """The lines of threshold.config that the engine refused."""
    changes: str | None = None
    """The file that lists how its rules differ from those of the ruleset before."""

    @classmethod
    def read(cls, data: bytes) -> "Manifest":
        content = json.loads(data)
        if content["format"] > FORMAT:
            raise ProblemError(
                HTTPStatus.CONFLICT,
                f"The ruleset has format {content['format']}, and this Linsang reads up to "
                f"{FORMAT}. Upgrade Linsang.",
            )
        return cls.model_validate(content)

    def contents(self) -> set[str]:
        """Every file that it names."""
        sources = [source.files for source in self.state.sources]
        named = {sha256 for files in (*sources, self.files, self.data) for sha256 in files.values()}
        return named | ({self.changes} if self.changes else set())
