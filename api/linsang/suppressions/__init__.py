"""Suppressions: alerts that the live sensors keep back, without a deploy."""
