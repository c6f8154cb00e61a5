"""How a ruleset differs from the one before."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct, json

from linsang.rules.rulesets.catalogue import Catalogue
from linsang.rules.rulesets.schemas import ChangeKind, Rejection, Totals
from linsang.rules.rulesets.state import Manifest
from linsang.rules.schemas import RuleState
from linsang.rules.standing import Standing
from linsang.rules.tuning.conf import TuningFile
from linsang_ingest.engine.ruleset import THRESHOLDS


class Difference(Struct, frozen=True, array_like=True, gc=False):
    kind: ChangeKind
    gid: int
    sid: int
    before: str | None
    after: str | None
    reason: str | None


encode = json.Encoder().encode
decode = json.Decoder(list[Difference]).decode


def between(old: Catalogue, new: Catalogue) -> list[Difference]:
    """Of the rules that run, by sid."""
    return sorted(_between(old, new), key=lambda each: (each.sid, each.gid))


def rejections(old: Catalogue, new: Catalogue) -> tuple[list[Rejection], list[Rejection]]:
    """Those that are new, and those that the ruleset before had too."""
    known = {each.identity for each in old.rejections}
    return (
        [each for each in new.rejections if each.identity not in known],
        [each for each in new.rejections if each.identity in known],
    )


def totals(catalogue: Catalogue, differences: list[Difference], newly_rejected: int) -> Totals:
    states = Counter(rule.state for rule in catalogue.rules.values())
    kinds = Counter(each.kind for each in differences)
    running = states[RuleState.ENABLED] + states[RuleState.SILENT]
    return Totals(
        read=catalogue.read.total(),
        running=running,
        silent=states[RuleState.SILENT],
        disabled=states[RuleState.DISABLED],
        superseded=catalogue.superseded,
        rejected=len(catalogue.rejections),
        newly_rejected=newly_rejected,
        added=kinds[ChangeKind.ADDED],
        changed=kinds[ChangeKind.CHANGED],
        removed=kinds[ChangeKind.REMOVED],
        unchanged=running - kinds[ChangeKind.ADDED] - kinds[ChangeKind.CHANGED],
    )


def notes(old: Manifest, new: Manifest) -> list[str]:
    """What changed besides rules."""
    found = [sentence for _, sentence in old.state.variable_changes(new.state) if old.files]
    for file in TuningFile:
        before, after = (Counter(m.state.tuning.get(file, "").splitlines()) for m in (old, new))
        if before != after:
            gained, lost = (after - before).total(), (before - after).total()
            found.append(f"{file}: {gained:,} lines added, {lost:,} removed")
    for name in old.data | new.data:
        if old.data.get(name) != new.data.get(name):
            how = "changed" if name in old.data else "added"
            subject = "Thresholds" if name == THRESHOLDS else name
            found.append(f"{subject} {how if name in new.data else 'removed'}")
    return found


def _between(old: Catalogue, new: Catalogue) -> Iterator[Difference]:
    for key, rule in new.rules.items():
        if (earlier := old.rules.get(key)) is rule:
            continue
        before = earlier.now.text if earlier and earlier.runs else None
        after = rule.now.text if rule.runs else None
        if before == after:
            continue
        if earlier and before and after:
            yield Difference(ChangeKind.CHANGED, *key, before, after, _cause(earlier, rule, new))
        else:
            kind = ChangeKind.ADDED if after else ChangeKind.REMOVED
            yield Difference(kind, *key, before, after, rule.why(new.source_name(rule)))
    for key in old.rules.keys() - new.rules.keys():
        if (gone := old.rules[key]).runs:
            reason = f"No longer in {old.source_name(gone)}."
            source = new.state.source(gone.entry.file.source)
            if not (source and source.enabled):
                reason = f"{old.source_name(gone)} is no longer in use."
            yield Difference(ChangeKind.REMOVED, *key, gone.now.text, None, reason)


def _cause(earlier: Standing, rule: Standing, catalogue: Catalogue) -> str:
    if earlier.entry.outline.text != rule.entry.outline.text:
        revs = earlier.now.rev, rule.now.rev
        rise = ", from rev {} to {}".format(*revs) if revs[0] != revs[1] else ""
        return f"Changed in {catalogue.source_name(rule)}{rise}."
    new_steps = [step for step in rule.steps if step not in earlier.steps]
    if shaping := [step for step in new_steps if step.effect != "threshold"]:
        return shaping[-1].sentence
    return "Its earlier tuning no longer applies."
