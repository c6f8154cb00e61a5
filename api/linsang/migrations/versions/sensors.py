"""Sensors and their rulesets."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "rulesets",
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("address_groups", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_rulesets"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "ruleset_contents",
        sa.Column("sha256", sa.String, nullable=False),
        sa.Column("gzip", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("sha256", name="pk_ruleset_contents"),
    )
    op.create_table(
        "ruleset_files",
        sa.Column("ruleset", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("sha256", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("ruleset", "position", name="pk_ruleset_files"),
        sa.ForeignKeyConstraint(
            ["ruleset"], ["rulesets.number"], name="fk_ruleset_files_ruleset", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["sha256"], ["ruleset_contents.sha256"], name="fk_ruleset_files_sha256"
        ),
    )
    op.create_table(
        "sensors",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("credential_hash", sa.String),
        sa.Column("enrolled_at", sa.DateTime, nullable=False),
        sa.Column("enrolled_by", sa.String),
        sa.Column("last_seen", sa.DateTime),
        sa.Column("status", sa.JSON),
        sa.PrimaryKeyConstraint("id", name="pk_sensors"),
        sa.UniqueConstraint("name", name="uq_sensors_name"),
        sa.UniqueConstraint("credential_hash", name="uq_sensors_credential_hash"),
    )
    op.create_table(
        "revoked_sensor_credentials",
        sa.Column("credential_hash", sa.String, nullable=False),
        sa.Column("sensor", sa.String, nullable=False),
        sa.Column("revoked_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("credential_hash", name="pk_revoked_sensor_credentials"),
    )
    op.create_table(
        "enrolment_tokens",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("token_hash", sa.String, nullable=False),
        sa.Column("uses_left", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("created_by", sa.String, nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_enrolment_tokens"),
        sa.UniqueConstraint("token_hash", name="uq_enrolment_tokens_token_hash"),
    )
