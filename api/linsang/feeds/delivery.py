"""Puts a feed's new file into a change, and refuses one that would only take its rules away."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from linsang.feeds.download import FeedError
from linsang.rules.archives import ArchiveError, holds_rules, unpack
from linsang.rules.rulesets.change import Change
from linsang.rules.rulesets.sources import worth_keeping
from linsang.rules.rulesets.state import Source
from linsang.rules.schemas import RuleState
from linsang.rules.text import decode


@dataclass(frozen=True)
class Delivery:
    files: dict[str, bytes]
    version: str

    @classmethod
    def of(cls, path: Path, name: str) -> "Delivery":
        """Raises `FeedError`."""
        try:
            files = worth_keeping(unpack(path, name))
        except ArchiveError as error:
            raise FeedError(str(error)) from error
        with path.open("rb") as file:
            return cls(files, hashlib.file_digest(file, "sha256").hexdigest())

    def put_into(self, change: Change, id: str, name: str) -> None:
        """Raises `FeedError`."""
        if (source := change.state.source(id)) is None:
            source = Source(id=id, name=name)
            change.state.sources.append(source)
        earlier = source.files
        change.set_files(id, self.files)
        if earlier and source.files == earlier:
            return
        source.version = self.version
        if not source.enabled:
            raise FeedError("It is disabled. Enable it first.")
        if not change.after.originals(id):
            raise FeedError(self._what_it_is())
        change.check()
        rules = [rule for rule in change.after.rules.values() if rule.entry.file.source == id]
        refused = [rule for rule in rules if rule.state is RuleState.REJECTED]
        if refused and not any(rule.runs for rule in rules):
            raise FeedError(f"None of its rules can run. {refused[0].why(name)}.")

    def _what_it_is(self) -> str:
        starts = [decode(data[:2000]) for path, data in self.files.items() if holds_rules(path)]
        start = "".join(starts).lstrip("\ufeff \t\r\n")
        if start.startswith("<"):
            return "It is a web page, and holds no rule."
        return "It holds no rule." if start else "It is empty."
