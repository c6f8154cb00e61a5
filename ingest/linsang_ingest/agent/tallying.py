"""Carries what the engines count of rules and suppressions to the server, exactly once.

An engine counts from its own start, so what travels is the growth. A tally keeps its id and its
figures until the server has taken it, and the server passes over an id that it has just had.
"""

import logging
import secrets
from collections import Counter
from collections.abc import Callable
from itertools import islice
from threading import Lock
from typing import Any, Literal

from pydantic import BaseModel

from linsang_ingest.agent.folder import SensorFolder
from linsang_ingest.agent.messages import MOST_TALLIED, Tally

_Rule = tuple[int, int]
_Figures = tuple[int, ...]
_FIGURES = ("checks", "matches", "alerts", "nanoseconds")
_NONE = (0,) * len(_FIGURES)

_log = logging.getLogger(__name__)


class _Unsent(BaseModel):
    format: Literal[1] = 1
    tallies: list[Tally]


class Tallying:
    """One thread reads, and another sends."""

    def __init__(self, folder: SensorFolder) -> None:
        self._folder = folder
        self._lock = Lock()
        self._read_rules: dict[_Rule, _Figures] = {}
        self._read_hits: Counter[int] = Counter()
        self._rules: dict[_Rule, _Figures] = {}
        self._hits: Counter[int] = Counter()
        self._sealed = self._take_up()

    def begin_run(self) -> None:
        """The next reading is of a new engine."""
        self._read_rules, self._read_hits = {}, Counter()

    def read(self, stats: dict[str, Any]) -> None:
        """Takes the engine's answer to `rule-stats`."""
        hits = Counter({int(id): n for id, n in stats["suppressions"]["hits"].items()})
        with self._lock:
            for rule in stats["rules"]:
                key, now = (rule["gid"], rule["sid"]), tuple(rule[name] for name in _FIGURES)
                if now != (before := self._read_rules.get(key, _NONE)):
                    parts = zip(self._rules.get(key, _NONE), before, now, strict=True)
                    self._rules[key] = tuple(held + max(new - old, 0) for held, old, new in parts)
                    self._read_rules[key] = now
            self._hits += hits - self._read_hits
            self._read_hits = hits

    def send(self, deliver: Callable[[Tally], None]) -> None:
        """What `deliver` raises is passed on, and nothing is lost by it."""
        self._flush(deliver)
        self._seal()
        self._flush(deliver)

    def put_by(self) -> None:
        """Leaves what was not sent for the next agent."""
        self._seal()
        if self._sealed:
            try:
                unsent = _Unsent(tallies=self._sealed).model_dump_json()
                self._folder.write(self._folder.tallies, unsent.encode())
            except OSError as error:
                _log.warning("The last counts of rules cannot be kept: %s.", error.strerror)

    def _flush(self, deliver: Callable[[Tally], None]) -> None:
        while self._sealed:
            deliver(self._sealed[0])
            del self._sealed[0]

    def _seal(self) -> None:
        with self._lock:
            while self._rules or self._hits:
                rules = list(islice(self._rules, MOST_TALLIED))
                ids = list(islice(self._hits, MOST_TALLIED))
                tally = {
                    "id": secrets.token_hex(16),
                    "rules": [(*key, *self._rules.pop(key)) for key in rules],
                    "suppressions": {id: self._hits.pop(id) for id in ids},
                }
                self._sealed.append(Tally.model_validate(tally))

    def _take_up(self) -> list[Tally]:
        path = self._folder.tallies
        try:
            unsent = _Unsent.model_validate_json(path.read_bytes())
            # Else a crash would have them sent a second time.
            path.unlink()
        except FileNotFoundError:
            return []
        except (OSError, ValueError):
            _log.warning("%s is damaged or from a newer Linsang. Its counts are left out.", path)
            return []
        return unsent.tallies
