"""Every rule of a state, tuned: which run, in what form, and why.

The order is: the tuning files, one rule for each sid, the adjustments, flowbits, and last what the
engine rejects. The first step is the dear one, so its result is kept for each file.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from linsang.rules.archives import holds_rules
from linsang.rules.outline import Key, Outline
from linsang.rules.rulesets import flowbits, sources
from linsang.rules.rulesets.schemas import Rejection
from linsang.rules.rulesets.sources import RuleFile
from linsang.rules.rulesets.state import Source, State
from linsang.rules.schemas import Reason, RuleOrigin, RuleState
from linsang.rules.standing import SourceFile, Standing, untuned
from linsang.rules.traits import having
from linsang.rules.tuning.adjustments import (
    Adjustment,
    Disable,
    Enable,
    Modify,
    SetAction,
    Threshold,
)
from linsang.rules.tuning.conf import Conf, Line, Place, Tuned, TuningFile
from linsang.rules.tuning.patterns import Deadline, Replacement, modified

_PRECEDENCE = {RuleOrigin.STARTER: 0, RuleOrigin.FEED: 1, RuleOrigin.LOCAL: 2}


@dataclass(frozen=True)
class _File:
    source: str
    read: RuleFile
    tuned: Tuned


class Catalogue:
    """It does not change once its ruleset is deployed."""

    def __init__(
        self,
        state: State,
        read: Callable[[str], bytes],
        deadline: Deadline,
        earlier: "Catalogue | None" = None,
    ) -> None:
        self.state = state
        self.conf: Conf = (
            earlier.conf if earlier and earlier.state.tuning == state.tuning else Conf(state.tuning)
        )
        self.rules: dict[Key, Standing] = {}
        self.rejections: list[Rejection] = []
        self.threshold_problems: dict[int, str] = {}
        self.superseded = 0
        self.read: Counter[str] = Counter()
        """How many rules each source has."""
        self.matches: Counter[Place] = Counter()
        """How many rules each line of the tuning files applies to."""
        self._names = {source.id: source.name for source in state.sources}
        self._files: dict[object, _File] = {}
        self._threshold_steps: dict[Key, list[Reason]] = {}
        for source in state.sources:
            if source.enabled:
                self._load(source, read, deadline, earlier)
        self.unadjusted = list(self.rules.values())
        self.adjusted = {each.id: self._selected(each) for each in state.adjustments}
        self._note_thresholds()
        self._adjust(deadline)
        flowbits.keep_setters(self.rules)

    @cached_property
    def by_sid(self) -> list[Standing]:
        return sorted(self.rules.values(), key=lambda rule: (rule.now.sid, rule.now.gid))

    def source_name(self, rule: Standing) -> str:
        return self._names[rule.entry.file.source]

    def originals(self, source: str) -> dict[Key, Outline]:
        """A source's rules as it has them."""
        files = (file.read for file in self._files.values() if file.source == source)
        return {entry.outline.key: entry.outline for file in files for entry in file.entries}

    def problem_of(self, line: Line) -> str | None:
        if line.file is TuningFile.THRESHOLD:
            return line.problem or self.threshold_problems.get(line.number)
        return line.problem

    def thresholds(self) -> Iterator[tuple[int | None, str]]:
        """The lines for the engine, each with its number if it is from threshold.config."""
        for line in self.conf.thresholds:
            if line.number not in self.threshold_problems:
                yield line.number, line.text
        for adjustment in self.state.adjustments:
            if isinstance(change := adjustment.change, Threshold):
                yield from ((None, change.line(key)) for key in self.adjusted[adjustment.id])

    def reject(self, rejections: Iterable[Rejection], threshold_problems: dict[int, str]) -> None:
        """Takes in the engine's verdict."""
        self.threshold_problems = threshold_problems
        for rejection in rejections:
            key = rejection.gid or 0, rejection.sid or 0
            step = Reason(
                effect="rejected",
                sentence=f"Rejected by the engine: {rejection.fault.message}",
                file=rejection.fault.file,
                line=rejection.fault.line,
            )
            if rule := self.rules.get(key):
                self.rules[key] = rule.after(step, state=RuleState.REJECTED)
            self.rejections.append(rejection)
        if threshold_problems:
            refused = [li.step for li in self.conf.thresholds if li.number in threshold_problems]
            for key, rule in self.rules.items():
                if key in self._threshold_steps:
                    steps = tuple(step for step in rule.steps if step not in refused)
                    self.rules[key] = Standing(rule.entry, rule.now, rule.state, steps)

    def _load(
        self,
        source: Source,
        read: Callable[[str], bytes],
        deadline: Deadline,
        earlier: "Catalogue | None",
    ) -> None:
        others = tuple(path for path in source.files if not holds_rules(path))
        for path in filter(holds_rules, source.files):
            name = source.id, path, source.files[path], others
            file = earlier._files.get(name) if earlier else None
            if not (file and earlier and earlier.conf is self.conf):
                rules = file.read if file else sources.read_rules(source, path, read(name[2]))
                tuned = self.conf.apply([untuned(entry) for entry in rules.entries], deadline)
                file = _File(source.id, rules, tuned)
            self._files[name] = file
            self.read[source.id] += len(file.read.entries) + len(file.read.unreadable)
            self.matches += file.tuned.matches
            self.rejections += file.read.unreadable
            for rule in file.tuned.rules:
                now = rule.now
                if (holder := self.rules.setdefault((now.gid, now.sid), rule)) is not rule:
                    self._settle(holder, rule)

    def _settle(self, first: Standing, second: Standing) -> None:
        """Of two with one sid, a local rule wins, then the higher rev, and then the first."""

        def claim(rule: Standing) -> tuple[int, int]:
            return _PRECEDENCE[rule.entry.file.origin], rule.entry.outline.rev

        winner, loser = (second, first) if claim(second) > claim(first) else (first, second)
        self.rules[winner.now.key] = winner
        if winner.entry.file.origin is RuleOrigin.LOCAL and claim(loser) < claim(winner):
            self.superseded += 1
            rival = f"rev {loser.now.rev} in {self.source_name(loser)}"
            step = Reason(effect="modified", sentence=f"It takes the place of {rival}.")
            self.rules[winner.now.key] = winner.after(step)
        elif loser.entry.commented and not loser.runs:
            self.superseded += 1
        else:
            place = f"line {winner.entry.line} of {winner.entry.file.path}"
            message = (
                f"sid {loser.now.sid} is also at {place} in {self.source_name(winner)}, with rev "
                f"{winner.now.rev}; that rule is used"
            )
            self.rejections.append(rejection_of(loser, 1, message, by_engine=False))

    def _selected(self, adjustment: Adjustment) -> list[Key]:
        if adjustment.traits:
            keys = [rule.now.key for rule in having(adjustment.traits, self.unadjusted)]
        else:
            keys = [key for key in adjustment.keys if key in self.rules]
        if isinstance(adjustment.change, SetAction):
            return [key for key in keys if not self.rules[key].now.noalert]
        return keys

    def _note_thresholds(self) -> None:
        for line in self.conf.thresholds:
            if (named := line.threshold_of) is None:
                continue
            gid, sid = named
            if sid:
                keys = [named] if named in self.rules else []
            else:
                keys = [key for key in self.rules if gid in (0, key[0])]
            self.matches[line.place] = len(keys)
            for key in keys:
                self._threshold_steps.setdefault(key, []).append(line.step)

    def _adjust(self, deadline: Deadline) -> None:
        rules = self.rules
        self._switch(deadline)
        for key, steps in self._threshold_steps.items():
            for step in steps:
                rules[key] = rules[key].after(step)
        for adjustment in self.state.adjustments:
            change, step, keys = adjustment.change, adjustment.step, self.adjusted[adjustment.id]
            if isinstance(change, SetAction):
                for key in keys:
                    rules[key] = rules[key].after(step, rules[key].now.with_action(change.action))
            elif isinstance(change, Threshold):
                for key in keys:
                    rules[key] = rules[key].after(step)
            elif isinstance(change, Modify):
                edit = Replacement.of(*change.expressions)
                with deadline.spent_on(f"adjustment {adjustment.id}"):
                    for key in keys:
                        rule = modified(rules[key], edit, step, deadline)
                        rules[key] = rule if rule.now.key == key else rules[key]

    def _switch(self, deadline: Deadline) -> None:
        last: dict[Key, Reason] = {}
        for adjustment in self.state.adjustments:
            if isinstance(adjustment.change, Enable | Disable):
                last |= dict.fromkeys(self.adjusted[adjustment.id], adjustment.step)
        turned_on: dict[SourceFile, list[Key]] = {}
        for key, step in last.items():
            rule = self.rules[key]
            if step.effect == "enabled" and not rule.runs:
                turned_on.setdefault(rule.entry.file, []).append(key)
            else:
                self.rules[key] = rule.after(step, state=RuleState(step.effect))
        # modify.conf treats a rule that is on otherwise, so these go through the files again.
        for keys in turned_on.values():
            fresh = [untuned(self.rules[key].entry) for key in keys]
            again = self.conf.apply(fresh, deadline, [last[key] for key in keys]).rules
            for key, rule in zip(keys, again, strict=True):
                if not (rule.runs and rule.now.key == key):
                    rule = self.rules[key].after(last[key], state=RuleState.ENABLED)
                self.rules[key] = rule


def rejection_of(rule: Standing, column: int, message: str, *, by_engine: bool) -> Rejection:
    entry, now = rule.entry, rule.now
    return Rejection(
        source=entry.file.source,
        gid=now.gid,
        sid=now.sid,
        text=now.text,
        fault=entry.fault(column if now.text == entry.outline.text else 1, message),
        by_engine=by_engine,
    )
