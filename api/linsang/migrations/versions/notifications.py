"""Notifications."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "notification_channels",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("destination", sa.JSON, nullable=False),
        sa.Column("signing_secret", sa.String, nullable=False),
        sa.Column("enabled", sa.Boolean, nullable=False),
        sa.Column("throttle_seconds", sa.Integer, nullable=False),
        sa.Column("console_url", sa.String),
        sa.PrimaryKeyConstraint("id", name="pk_notification_channels"),
        sa.UniqueConstraint("name", name="uq_notification_channels_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "notification_watches",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("channel_id", sa.Integer, nullable=False),
        sa.Column("search", sa.Integer),
        sa.Column("position", sa.String),
        sa.Column("told_at", sa.DateTime),
        sa.Column("problem", sa.String),
        sa.PrimaryKeyConstraint("id", name="pk_notification_watches"),
        _of_a_channel("notification_watches"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "notification_deliveries",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("channel_id", sa.Integer, nullable=False),
        sa.Column("search", sa.Integer),
        sa.Column("message", sa.JSON, nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("error", sa.String),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("next_attempt_at", sa.DateTime),
        sa.PrimaryKeyConstraint("id", name="pk_notification_deliveries"),
        _of_a_channel("notification_deliveries"),
        sqlite_autoincrement=True,
    )
    for column in ("channel_id", "state"):
        op.create_index(f"ix_notification_deliveries_{column}", "notification_deliveries", [column])


def _of_a_channel(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["channel_id"],
        ["notification_channels.id"],
        name=f"fk_{table}_channel_id",
        ondelete="CASCADE",
    )
