"""The audit log, the life of users and tokens, resumable uploads, and several files as one."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("users", sa.Column("disabled", sa.Boolean, nullable=False, server_default="0"))
    op.add_column("users", sa.Column("last_sign_in_at", sa.DateTime))
    with op.batch_alter_table("tokens") as tokens:
        tokens.add_column(sa.Column("user_id", sa.Integer))
        tokens.add_column(sa.Column("expires_at", sa.DateTime))
        tokens.add_column(sa.Column("revoked_at", sa.DateTime))
        tokens.add_column(sa.Column("last_used_at", sa.DateTime))
        tokens.create_foreign_key(
            "fk_tokens_user_id", "users", ["user_id"], ["id"], ondelete="CASCADE"
        )
    op.create_table(
        "audit_log",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
        sa.Column("actor", sa.String),
        sa.Column("credential", sa.String(16)),
        sa.Column("address", sa.String),
        sa.Column("action", sa.String, nullable=False),
        sa.Column("subject", sa.String),
        sa.Column("request", sa.String),
        sa.Column("status", sa.Integer),
        sa.Column("outcome", sa.String(16), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_audit_log"),
    )
    op.create_table(
        "uploads",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("fingerprint", sa.String),
        sa.Column("created_by", sa.String, nullable=False),
        sa.Column("received", sa.Integer, nullable=False),
        sa.Column("sha256", sa.String),
        sa.Column("expires_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_uploads"),
    )
    with op.batch_alter_table("investigations") as table:
        table.alter_column("sha256", existing_type=sa.String, nullable=True)
        table.add_column(sa.Column("files", sa.JSON, nullable=False, server_default="[]"))
        table.add_column(sa.Column("chosen_home_net", sa.String))
        table.add_column(sa.Column("suggested_home_net", sa.String))
        table.add_column(sa.Column("ruleset", sa.String))
        table.add_column(sa.Column("analysed_at", sa.DateTime))
        table.add_column(sa.Column("rule_hits", sa.JSON))
        table.add_column(sa.Column("difference", sa.JSON))
    op.execute(
        "UPDATE investigations SET files = "
        "json_array(json_object('name', name, 'size', size, 'sha256', sha256))"
    )
