"""Suppressions, and what the sensors have counted of each rule."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "suppressions",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("gid", sa.Integer, nullable=False),
        sa.Column("sid", sa.Integer),
        sa.Column("signature", sa.String),
        sa.Column("source", sa.JSON, nullable=False),
        sa.Column("destination", sa.JSON, nullable=False),
        sa.Column("hostname", sa.JSON, nullable=False),
        sa.Column("reason", sa.String, nullable=False),
        sa.Column("author", sa.String, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("expires_at", sa.DateTime),
        sa.Column("lifted_at", sa.DateTime),
        sa.Column("lifted_by", sa.String),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("hits", sa.Integer, nullable=False),
        sa.Column("last_hit", sa.DateTime),
        sa.PrimaryKeyConstraint("id", name="pk_suppressions"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "rule_stats",
        sa.Column("gid", sa.Integer, nullable=False),
        sa.Column("sid", sa.Integer, nullable=False),
        sa.Column("checks", sa.Integer, nullable=False),
        sa.Column("matches", sa.Integer, nullable=False),
        sa.Column("alerts", sa.Integer, nullable=False),
        sa.Column("cpu_seconds", sa.Double, nullable=False),
        sa.Column("first_counted", sa.DateTime, nullable=False),
        sa.Column("last_alert", sa.DateTime),
        sa.PrimaryKeyConstraint("gid", "sid", name="pk_rule_stats"),
    )
    op.add_column("sensors", sa.Column("last_tally", sa.String))
