"""The audit log, and the life of tokens and uploads."""

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    pass
