"""The ways in which a line of suricata-update's files names rules."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from linsang.rules.outline import Key
from linsang.rules.standing import SourceFile, Standing
from linsang.rules.tuning.patterns import Deadline, Pattern, compiled

_ID = re.compile(r"(?:([0-9]{1,10}):)?([0-9]{1,10})")
_FORMS = "a sid, gid:sid, re:, group:, filename: or metadata:"


@dataclass(frozen=True)
class Ids:
    keys: frozenset[Key]


@dataclass(frozen=True)
class Files:
    holds: Callable[[SourceFile], bool]


@dataclass(frozen=True)
class Text:
    pattern: Pattern


@dataclass(frozen=True)
class Metadata:
    pair: str


Matcher = Ids | Files | Text | Metadata


def parse(text: str) -> Matcher:
    """Raises `ValueError`."""
    kind, _, value = text.partition(":")
    kind, value = kind.strip().lower(), value.strip()
    if kind in ("re", "group", "filename", "metadata") and not value:
        raise ValueError(f"nothing follows {kind}:")
    if kind == "re":
        return Text(compiled(value, any_case=True))
    if kind == "group":
        return _group(value)
    if kind == "filename":
        return Files(lambda file: fnmatchcase(f"{file.source}/{file.path}", value))
    if kind == "metadata":
        if len(words := value.lower().split()) < 2:
            raise ValueError("metadata: needs a key and a value")
        return Metadata(" ".join(words))
    ids = [_ID.fullmatch(part.strip()) for part in text.split(",")]
    if all(ids):
        return Ids(frozenset((int(id[1] or 1), int(id[2])) for id in ids if id))
    if text.endswith(".rules"):
        return _group(text)
    if re.fullmatch(r"\d+:\d+:\d+", text):
        raise ValueError(f"a rule is named without its rev; write {text.rpartition(':')[0]}")
    raise ValueError(f"expected {_FORMS}")


def select(
    matcher: Matcher, rules: Sequence[Standing], at: dict[Key, list[int]], deadline: Deadline
) -> list[int]:
    """The positions of those of one file's `rules` that it names. `at` has them by their ids."""
    match matcher:
        case Ids(keys):
            return [position for key in keys for position in at.get(key, ())]
        case Files(holds):
            return list(range(len(rules))) if rules and holds(rules[0].entry.file) else []
        case Text(pattern):
            search, left = pattern.search, deadline.left
            return [i for i, rule in enumerate(rules) if search(rule.now.text, timeout=left())]
        case Metadata(pair):
            return [i for i, rule in enumerate(rules) if pair in map(str.lower, rule.now.metadata)]


def _group(glob: str) -> Files:
    def holds(file: SourceFile) -> bool:
        name = PurePosixPath(file.path).name
        return fnmatchcase(name, glob) or fnmatchcase(name.removesuffix(".rules"), glob)

    return Files(holds)
