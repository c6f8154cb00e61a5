"""Writes the adjustments as lines of the tuning files, so that suricata-update does the same."""

import shlex
from collections.abc import Iterator

from linsang.rules.outline import Key
from linsang.rules.rulesets.catalogue import Catalogue
from linsang.rules.tuning.adjustments import Adjustment, Disable, Enable, Modify, SetAction
from linsang.rules.tuning.conf import TuningFile


def adjusted_lines(catalogue: Catalogue, file: TuningFile) -> Iterator[str]:
    """What the adjustments add to `file`."""
    switched_by = {
        key: adjustment.id
        for adjustment in catalogue.state.adjustments
        if isinstance(adjustment.change, Enable | Disable)
        for key in catalogue.adjusted[adjustment.id]
    }
    for adjustment in catalogue.state.adjustments:
        keys = catalogue.adjusted[adjustment.id]
        if isinstance(adjustment.change, Enable | Disable):
            keys = [key for key in keys if switched_by[key] == adjustment.id]
        lines = [
            line
            for key in sorted(keys)
            for target, line in _lines(adjustment, key, catalogue)
            if target is file
        ]
        if lines:
            yield from ("", f"# {' '.join(adjustment.step.sentence.split())}", *lines)


def _lines(
    adjustment: Adjustment, key: Key, catalogue: Catalogue
) -> Iterator[tuple[TuningFile, str]]:
    name, change = "{}:{}".format(*key), adjustment.change
    rule = catalogue.rules.get(key)
    if isinstance(change, Enable):
        yield TuningFile.ENABLE, name
    elif isinstance(change, Disable):
        yield TuningFile.DISABLE, name
        # enable.conf wins over disable.conf, but modify.conf has the last word.
        if rule and any(step.effect == "enabled" and step.file for step in rule.steps):
            yield TuningFile.MODIFY, rf'{name} "^(?!\x23)" "\043 "'
    elif isinstance(change, SetAction):
        yield TuningFile.MODIFY, rf'{name} "^(\x23 )?\w+" "\g<1>{change.action}"'
    elif isinstance(change, Modify):
        find, template = change.expressions
        # suricata-update takes " #" for a comment, even within quotes.
        find, template = find.replace(" #", r" \x23"), template.replace(" #", r" \043")
        yield TuningFile.MODIFY, f"{name} {shlex.quote(find)} {shlex.quote(template)}"
    else:
        yield TuningFile.THRESHOLD, change.line(key)
