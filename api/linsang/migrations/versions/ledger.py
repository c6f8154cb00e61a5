"""The ledger, and what retention has removed."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_FIGURES = (
    *("packets_analysed", "bytes_analysed"),
    *("dropped_ring", "dropped_interface", "dropped_offline"),
    *("events_made", "events_queued", "events_stored", "events_rejected"),
    *("lost_spool", "lost_unaccounted"),
)


def upgrade() -> None:
    op.create_table(
        "ledger_minutes",
        sa.Column("sensor", sa.String, nullable=False),
        sa.Column("minute", sa.Integer, nullable=False),
        sa.Column("runs", sa.JSON, nullable=False),
        sa.Column("queued_at", sa.Double, nullable=True),
        *(sa.Column(figure, sa.Integer, nullable=False) for figure in _FIGURES),
        sa.PrimaryKeyConstraint("sensor", "minute", name="pk_ledger_minutes"),
    )
    op.create_index("ix_ledger_minutes_queued_at", "ledger_minutes", ["queued_at"])
    op.create_table(
        "ledger_sensors",
        sa.Column("name", sa.String, nullable=False),
        sa.Column("heard_at", sa.Double, nullable=True),
        sa.Column("reading", sa.JSON, nullable=False),
        sa.Column("totals", sa.JSON, nullable=False),
        sa.Column("peaks", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_ledger_sensors"),
    )
    op.create_table(
        "ledger_marks",
        sa.Column("segment", sa.String, nullable=False),
        sa.Column("mark", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("segment", name="pk_ledger_marks"),
    )
    op.create_table(
        "removals",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("cause", sa.String(16), nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("until", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_removals"),
    )
