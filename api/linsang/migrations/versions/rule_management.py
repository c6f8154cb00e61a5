"""Feeds, tuning, and rulesets that know their author and their difference."""

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    pass
