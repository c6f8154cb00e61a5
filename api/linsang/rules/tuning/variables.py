"""HOME_NET and the other variables of rules, for all sensors and for each."""

import re
from functools import cached_property
from http import HTTPStatus

from linsang.problems import ProblemError
from linsang.rules.rulesets import Rulesets
from linsang.rules.rulesets.schemas import Deployment
from linsang.rules.rulesets.state import State
from linsang.rules.tuning.schemas import VariableReport, VariableSettings
from linsang_ingest.engine import ConfigurationError, Engine

_PROBES = {
    "address": "alert ip ${name} any -> any any (sid:{sid};)",
    "port": "alert tcp any ${name} -> any any (sid:{sid};)",
}


class Variables:
    def __init__(self, rulesets: Rulesets, engine: Engine) -> None:
        self._rulesets = rulesets
        self._engine = engine

    def report(self) -> VariableReport:
        state = self._rulesets.state
        return VariableReport(
            address_groups=state.address_groups,
            port_groups=state.port_groups,
            sensors=state.sensors,
            default_address_groups=self._defaults["address"] | {"HOME_NET": state.home_net},
            default_port_groups=self._defaults["port"],
        )

    def set(self, new: VariableSettings, author: str) -> Deployment:
        with self._rulesets.change(author) as change:
            state = change.state
            state.address_groups = _spelt(new.address_groups)
            state.port_groups = _spelt(new.port_groups)
            state.sensors = {name: _spelt(new.sensors[name]) for name in sorted(new.sensors)}
            state.sensors = {name: values for name, values in state.sensors.items() if values}
            kinds = {
                "address": self._defaults["address"].keys() | state.address_groups,
                "port": self._defaults["port"].keys() | state.port_groups,
            }
            if both := kinds["address"] & kinds["port"]:
                raise _refused(f"{min(both)} cannot hold both addresses and ports.")
            for sensor, values in state.sensors.items():
                if unknown := values.keys() - kinds["address"] - kinds["port"]:
                    raise _refused(f"Give {min(unknown)} a value for all sensors, then {sensor}.")
            state.sensor_ports = sorted(
                {name for values in state.sensors.values() for name in values} & kinds["port"]
            )
            self._probe(state, None)
            for sensor in state.sensors:
                self._probe(state, sensor)
            changed = change.before.state.variable_changes(state)
            names = ", ".join(dict.fromkeys(name for name, _ in changed))
            return change.deploy(f"Changed {names}", strict=True)

    def _probe(self, state: State, sensor: str | None) -> None:
        """Has the engine read each value, though no rule may use it yet."""
        groups = dict(zip(_PROBES, state.variables(sensor), strict=True))
        named = [(kind, name) for kind, values in groups.items() for name in values]
        probes = [_PROBES[kind].format(name=name, sid=n) for n, (kind, name) in enumerate(named, 1)]
        where = f"On {sensor}, " if sensor else ""
        try:
            errors, _ = self._rulesets.check_drafts(probes, state, sensor)
        except ConfigurationError as error:
            raise _refused(f"{where}{error}.") from error
        if errors:
            name = named[errors[0].line - 1][1]
            raise _refused(f"{where}{name} is not valid: {errors[0].message}.")

    @cached_property
    def _defaults(self) -> dict[str, dict[str, str]]:
        settings = self._engine.defaults(self._rulesets.stop)
        return {
            kind: {
                path.rpartition(".")[2]: value
                for path, value in settings.items()
                if path.startswith(f"vars.{kind}-groups.")
            }
            for kind in _PROBES
        }


def _spelt(values: dict[str, str]) -> dict[str, str]:
    """As the engine wants them. An empty value is the default."""
    spelt = {}
    for name, value in sorted(values.items()):
        value = value.strip().strip("\"'\u201c\u201d").strip()
        if not (value.isascii() and " ".join(value.split()).isprintable()):
            raise _refused(f"{name} holds a character that no address or port has.")
        value = re.sub(r"(?<=[\[!])\s+|[\s,]+(?=\]|$)", "", value)
        value = re.sub(r"[\s,]+", ",", value)
        if value:
            spelt[name] = f"[{value}]" if _is_bare_list(value) else value
    return spelt


def _is_bare_list(value: str) -> bool:
    depth = 0
    for character in value:
        depth += (character == "[") - (character == "]")
        if character == "," and depth == 0:
            return True
    return False


def _refused(detail: str) -> ProblemError:
    return ProblemError(HTTPStatus.UNPROCESSABLE_ENTITY, f"Nothing was deployed. {detail}")
