"""Triage and saved searches."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _belongs(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "searches",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("query", sa.String, nullable=False),
        sa.Column("columns", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("created_by", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_searches"),
        sa.UniqueConstraint("name", name="uq_searches_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "triage_actions",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("investigation", sa.String, nullable=True),
        sa.Column("kind", sa.String(16), nullable=False),
        sa.Column("actor", sa.String, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("comment", sa.String, nullable=True),
        sa.Column("alerts", sa.Integer, nullable=False),
        sa.Column("groups", sa.Integer, nullable=False),
        sa.Column("mark", sa.JSON, nullable=True),
        sa.Column("query", sa.String, nullable=True),
        sa.Column("start", sa.Integer, nullable=True),
        sa.Column("end", sa.Integer, nullable=True),
        sa.Column("sids", sa.JSON, nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_triage_actions"),
        _belongs("triage_actions", "investigation", "investigations"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_triage_actions_investigation", "triage_actions", ["investigation"])
    op.create_table(
        "triage_targets",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("action", sa.Integer, nullable=False),
        sa.Column("sid", sa.Integer, nullable=True),
        sa.Column("src_ip", sa.String, nullable=True),
        sa.Column("dest_ip", sa.String, nullable=True),
        sa.Column("signature", sa.String, nullable=False),
        sa.Column("severity", sa.Integer, nullable=True),
        sa.Column("count", sa.Integer, nullable=False),
        sa.Column("first", sa.DateTime, nullable=False),
        sa.Column("last", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_triage_targets"),
        _belongs("triage_targets", "action", "triage_actions"),
    )
    op.create_index("ix_triage_targets_action", "triage_targets", ["action"])
    op.create_table(
        "triage_evidence",
        sa.Column("target", sa.Integer, nullable=False),
        sa.Column("alerts", sa.JSON, nullable=False),
        sa.Column("records", sa.JSON, nullable=False),
        sa.Column("packets_size", sa.Integer, nullable=True),
        sa.Column("packets_problem", sa.String, nullable=True),
        sa.Column("packets", sa.LargeBinary, nullable=True),
        sa.PrimaryKeyConstraint("target", name="pk_triage_evidence"),
        _belongs("triage_evidence", "target", "triage_targets"),
    )
