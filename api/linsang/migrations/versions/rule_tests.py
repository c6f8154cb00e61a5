"""The rules' tests."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "rule_tests",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("gid", sa.Integer, nullable=False),
        sa.Column("sid", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("expect", sa.String(16), nullable=False),
        sa.Column("enforced", sa.Boolean, nullable=False),
        sa.Column("home_net", sa.String),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("created_by", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_rule_tests"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_rule_tests_sid", "rule_tests", ["sid"])
