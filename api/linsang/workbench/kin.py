"""Finds a rule in a ruleset, and the other rules that have a say in whether it fires.

Those are the ones that change a flowbit, flowint, host bit or dataset which it names, theirs in
turn, and all that end inspection. Beside them alone it does what it does beside all, but for the
cap on one packet's alerts, and the engine starts in a fraction of the time.
"""

import hashlib
import re
from collections.abc import Iterator
from functools import cached_property

from linsang.workbench.anatomy import Anatomy, Part
from linsang_ingest.engine.ruleset import ADDED, Ruleset

_FAMILIES = {
    "flowbits": "flowbits",
    "flowint": "flowint",
    "xbits": "xbits",
    "hostbits": "xbits",
    "dataset": "dataset",
}
_CHANGES = frozenset({"set", "unset", "toggle", "=", "+", "-"})


def variables(option: Part) -> list[str]:
    """The names of what a `flowbits` option or its like reads or changes."""
    if option.name not in _FAMILIES:
        return []
    first, second, third, *_ = [*option.settings, "", ""]
    if option.name == "flowint":
        return [first, third] if third and not third.isdecimal() else [first]
    return [name.strip() for name in second.split("|") if name.strip()]


def _changes(option: Part) -> bool:
    return any(word.lower() in _CHANGES for word in option.settings[:2])


class Kinship:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset

    def find(self, identity: tuple[int, int]) -> Anatomy | None:
        sid = str(identity[1])
        rules = self._holding(sid, rf'sid\s*:[\s"]*0*{sid}\b')
        found = [rule for rule in rules if rule.identity == identity]
        return found[-1] if found else None

    def setters(self, keyword: str, name: str) -> list[Anatomy]:
        """The rules that change the variable which `keyword` knows by that name."""
        return [
            rule
            for rule in self._holding(name, rf"(?:{'|'.join(_FAMILIES)})\s*:[^;]*{re.escape(name)}")
            if any(
                _FAMILIES.get(option.name) == _FAMILIES[keyword]
                and _changes(option)
                and name in variables(option)
                for option in rule.options
            )
        ]

    def narrowed(self, rule: Anatomy) -> Ruleset:
        """The rule and its kin. The digest is the same for as long as they are."""
        kin: dict[str, None] = {}
        known: set[tuple[str, str]] = set()
        waiting = [*self._enders, rule]
        while waiting:
            each = waiting.pop()
            if each.text in kin:
                continue
            kin[each.text] = None
            named = {(option.name, name) for option in each.options for name in variables(option)}
            for variable in sorted(named - known):
                waiting += self.setters(*variable)
            known |= named
        text = "".join(f"{line}\n" for line in kin)
        digest = hashlib.sha256(self._surroundings + text.encode()).hexdigest()
        return self.ruleset.model_copy(update={"files": {ADDED: text}, "digest": digest})

    @cached_property
    def _lines(self) -> list[str]:
        return [line for file in self.ruleset.files.values() for line in file.split("\n")]

    @cached_property
    def _enders(self) -> list[Anatomy]:
        rules = (
            Anatomy.of(line) for line in self._lines if "pass" in line.lower() if _may_end(line)
        )
        return [rule for rule in rules if rule.action == "pass" or rule.first("bypass")]

    @cached_property
    def _surroundings(self) -> bytes:
        rest = self.ruleset.model_dump_json(exclude={"number", "digest", "files"})
        return hashlib.sha256(rest.encode()).digest()

    def _holding(self, text: str, pattern: str) -> Iterator[Anatomy]:
        """Each test is dearer than the one before, and taking a rule apart is the dearest."""
        search = re.compile(pattern, re.IGNORECASE).search
        lines = (line for line in self._lines if text in line and search(line))
        return (Anatomy.of(line) for line in lines if line[0] != "#")


def _may_end(line: str) -> bool:
    return bool(re.search(r"^pass\s|[(;]\s*bypass\s*[;)]", line, re.IGNORECASE))
