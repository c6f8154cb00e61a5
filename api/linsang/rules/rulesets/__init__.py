"""Rulesets: each change to rules, tuning, variables or a feed makes the next, by its number."""

from linsang.rules.rulesets.service import Rulesets

__all__ = ["Rulesets"]
