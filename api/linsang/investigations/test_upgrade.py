import sqlite3
from contextlib import closing

from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from linsang.accounts.models import digest
from linsang.accounts.tokens import Tokens
from linsang.database import Database
from linsang.investigations.models import InvestigationRow
from linsang.investigations.schemas import Investigation


def test_the_first_schemas_investigations_and_tokens_survive(tmp_path):
    config, engine = Config(), create_engine(f"sqlite:///{tmp_path}/db")
    config.set_main_option("script_location", "linsang:migrations")
    with engine.begin() as config.attributes["connection"]:
        command.upgrade(config, "0001")
    engine.dispose()
    with closing(sqlite3.connect(tmp_path / "db")) as old, old:
        old.execute("INSERT INTO tokens VALUES (1, 'ci', ?, 'admin', '2026-01-01')", [digest("t")])
        old.execute(
            "INSERT INTO investigations (id, name, size, sha256, created_at, created_by, state, "
            "queued_at, attempts, progress, warnings, counts) "
            "VALUES ('1', 'é.pcap', 9, 'ab', '2026-01-01', 'ci', 'done', '2026-01-01', 0, 1, "
            "'[]', '{}')"
        )

    with closing(Database(tmp_path / "db")) as database:
        assert Tokens(database).authenticate("t").role == "admin"
        with database.read() as db:
            [file] = Investigation.model_validate(db.query(InvestigationRow).one()).files
    assert (file.name, file.size, file.sha256) == ("é.pcap", 9, "ab")
