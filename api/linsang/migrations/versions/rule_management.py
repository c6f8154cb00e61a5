"""Feeds, and rulesets that hold their sources, their tuning and their author."""

import hashlib
import json
import sys
from collections.abc import Sequence
from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    db = op.get_bind()
    local = db.scalars(sa.text("SELECT text FROM rules WHERE origin = 'local' ORDER BY id")).all()
    last = db.scalar(sa.text("SELECT max(number) FROM rulesets")) or 0
    for table in ("rules", "ruleset_files", "ruleset_contents", "rulesets"):
        op.drop_table(table)

    contents = op.create_table(
        "ruleset_contents",
        sa.Column("sha256", sa.String, nullable=False),
        sa.Column("zstd", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("sha256", name="pk_ruleset_contents"),
    )
    rulesets = op.create_table(
        "rulesets",
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("author", sa.String),
        sa.Column("summary", sa.String, nullable=False),
        sa.Column("digest", sa.String, nullable=False),
        sa.Column("manifest", sa.String, nullable=False),
        sa.Column("totals", sa.JSON, nullable=False),
        sa.Column("notes", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("number", name="pk_rulesets"),
    )
    uses = op.create_table(
        "ruleset_content_uses",
        sa.Column("ruleset", sa.Integer, nullable=False),
        sa.Column("sha256", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("ruleset", "sha256", name="pk_ruleset_content_uses"),
        sa.ForeignKeyConstraint(
            ["ruleset"],
            ["rulesets.number"],
            name="fk_ruleset_content_uses_ruleset",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["sha256"], ["ruleset_contents.sha256"], name="fk_ruleset_content_uses_sha256"
        ),
    )
    op.create_index("ix_ruleset_content_uses_sha256", "ruleset_content_uses", ["sha256"])
    op.create_table(
        "feeds",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("deleted", sa.Boolean, nullable=False),
        sa.Column("index_key", sa.String),
        sa.Column("url", sa.String),
        sa.Column("header", sa.String),
        sa.Column("checksum", sa.String(16)),
        sa.Column("interval_hours", sa.Integer),
        sa.Column("version", sa.String),
        sa.Column("published_checksum", sa.String),
        sa.Column("etag", sa.String),
        sa.Column("last_modified", sa.String),
        sa.Column("checked_at", sa.DateTime),
        sa.Column("succeeded_at", sa.DateTime),
        sa.Column("changed_at", sa.DateTime),
        sa.Column("ruleset", sa.Integer),
        sa.Column("problem", sa.String),
        sa.PrimaryKeyConstraint("id", name="pk_feeds"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "feed_proxy",
        sa.Column("url", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("url", name="pk_feed_proxy"),
    )
    op.add_column("investigations", sa.Column("ruleset_number", sa.Integer))

    if local or last:
        _carry_over(local, last + 1, contents, rulesets, uses)


def _carry_over(
    local: Sequence[str], number: int, contents: sa.Table, rulesets: sa.Table, uses: sa.Table
) -> None:
    """A ruleset of the local rules alone. The server adds the starter rules when it starts."""
    rules = "".join(f"{text}\n" for text in local).encode()
    files = {"local.rules": hashlib.sha256(rules).hexdigest()}
    sources = [
        {"id": "starter", "name": "Starter rules"},
        {"id": "local", "name": "Local rules", "files": files},
    ]
    manifest = json.dumps({"format": 1, "state": {"sources": sources}, "files": files}).encode()
    name = hashlib.sha256(manifest).hexdigest()
    stored = {files["local.rules"]: rules, name: manifest}
    op.bulk_insert(contents, [{"sha256": k, "zstd": zstd.compress(v)} for k, v in stored.items()])
    row = {
        "number": number,
        "created_at": datetime.now(UTC),
        "summary": "Kept the local rules",
        "digest": name,
        "manifest": name,
        "totals": dict.fromkeys(("read", "running", "unchanged"), len(local)),
        "notes": [],
    }
    op.bulk_insert(rulesets, [row])
    op.bulk_insert(uses, [{"ruleset": number, "sha256": each} for each in stored])
