"""Tells which rules have the traits that a search or an adjustment asks for."""

import re
from collections.abc import Callable, Iterable

from linsang.rules.schemas import RuleTraits
from linsang.rules.standing import Standing

_Test = Callable[[Standing], bool]

_WORD = re.compile(r'(-?)(?:"([^"]+)"(?!\S)|(\S+))')
_STRAIGHT = str.maketrans("\u201c\u201d\u201e", '"""')
_AS_IN_LOGS = re.compile(r"\[?(\d{1,10}):(\d{1,10})(?::\d+)?\]?")


def having(traits: RuleTraits, rules: Iterable[Standing]) -> list[Standing]:
    found = list(rules)
    if traits.origin:
        found = [rule for rule in found if rule.entry.file.origin is traits.origin]
    if traits.source:
        found = [rule for rule in found if rule.entry.file.source == traits.source]
    if traits.category:
        found = [rule for rule in found if rule.entry.file.category == traits.category]
    if traits.classtype:
        found = [rule for rule in found if rule.now.classtype == traits.classtype.lower()]
    for pair in traits.metadata:
        spellings = _spellings(pair, found)
        found = [rule for rule in found if not spellings.isdisjoint(rule.now.metadata)]
    for minus, phrase, word in _WORD.findall(traits.q.translate(_STRAIGHT)):
        if word == ">":  # A rule's arrow.
            minus, word = "", minus + word
        holds = _holding(phrase or word)
        found = [rule for rule in found if holds(rule) != bool(minus)]
    return found


def _spellings(pair: str, rules: list[Standing]) -> set[str]:
    wanted = " ".join(pair.lower().split())
    known = {each for rule in rules for each in rule.now.metadata}
    return {each for each in known if wanted in (each.lower(), each.lower().partition(" ")[0])}


def _holding(word: str) -> _Test:
    word = word.lower()

    def holds(rule: Standing) -> bool:
        now, original = rule.now.text, rule.entry.outline.text
        return word in now.lower() or (now is not original and word in original.lower())

    if named := _AS_IN_LOGS.fullmatch(word):
        key = int(named[1]), int(named[2])
        return lambda rule: rule.now.key == key or holds(rule)
    return holds
