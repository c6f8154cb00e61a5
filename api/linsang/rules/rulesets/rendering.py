"""From a catalogue to the engine's files, and from the engine's errors back to the catalogue."""

import re
from collections.abc import Callable

from linsang.rules.rulesets import sources
from linsang.rules.rulesets.catalogue import Catalogue, rejection_of
from linsang.rules.rulesets.schemas import Rejection
from linsang.rules.rulesets.state import LOCAL_FILE, STARTER_FILE, State
from linsang.rules.schemas import RuleOrigin
from linsang.rules.standing import SourceFile, Standing
from linsang_ingest.engine import Report
from linsang_ingest.engine.ruleset import THRESHOLDS, Ruleset

# Past this many, a source's files share one: a sensor writes each to its disk apart.
_MOST_FILES = 300


class Rendering:
    """A file for each of a source's, so that a small change leaves most of them as they were."""

    def __init__(self, catalogue: Catalogue, read: Callable[[str], bytes], number: int) -> None:
        self._rules: dict[str, list[Standing]] = {STARTER_FILE: [], LOCAL_FILE: []}
        lists: dict[int, list[Standing]] = {}
        for rule in catalogue.rules.values():
            if rule.runs:
                file = rule.entry.file
                if (found := lists.get(id(file))) is None:
                    name = _name(file) if len(lists) < _MOST_FILES else f"{file.source}.rules"
                    found = lists[id(file)] = self._rules.setdefault(name, [])
                found.append(rule)
        self._thresholds = list(catalogue.thresholds())

        data = data_of(catalogue.state, read)
        if self._thresholds:
            data[THRESHOLDS] = "".join(f"{text}\n" for _, text in self._thresholds)
        files = {
            name: "\n".join([*(rule.now.text for rule in rules), ""])
            for name, rules in self._rules.items()
        }
        self.ruleset = ruleset_of(catalogue.state, files, data, number)

    def verdict(self, report: Report) -> tuple[list[Rejection], dict[int, str]]:
        """The rules that the engine refused, and the lines of threshold.config."""
        rejections: dict[tuple[str, int], Rejection] = {}
        thresholds: dict[int, str] = {}
        for error in report.rule_errors:
            if error.file.name == THRESHOLDS:
                if number := self._thresholds[error.line - 1][0]:
                    thresholds[number] = error.message
            else:
                rule = self._rules[error.file.name][error.line - 1]
                rejection = rejection_of(rule, error.column, error.message, by_engine=True)
                rejections.setdefault((error.file.name, error.line), rejection)
        return list(rejections.values()), thresholds


def data_of(state: State, read: Callable[[str], bytes]) -> dict[str, str]:
    data: dict[str, str] = {}
    for source in state.sources:
        for name, sha256 in sources.data_files(source) if source.enabled else ():
            data[name] = data.get(name, "") + sources.data_text(name, read(sha256))
    return data


def ruleset_of(
    state: State,
    files: dict[str, str],
    data: dict[str, str],
    number: int = 0,
    digest: str = "",
    sensor: str | None = None,
) -> Ruleset:
    addresses, ports = state.variables(sensor)
    return Ruleset(
        number=number,
        digest=digest,
        address_groups=addresses,
        port_groups=ports,
        files=files,
        data=data,
    )


def _name(file: SourceFile) -> str:
    if file.origin is not RuleOrigin.FEED:
        return f"{file.source}.rules"
    return f"{file.source}-{re.sub(r'[^0-9a-z_-]', '_', file.category.lower())[:60]}.rules"
