import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from linsang import features
from linsang.database import Database, Row
from linsang.settings import StartupError


def test_the_migrations_make_the_schema_that_the_models_declare(tmp_path):
    assert list(features.modules("models"))
    with closing(Database(tmp_path / "db")) as database, database.read() as db:
        assert compare_metadata(MigrationContext.configure(db.connection()), Row.metadata) == []


def test_a_schema_from_a_newer_release_is_refused(tmp_path):
    Database(tmp_path / "db").close()
    with closing(sqlite3.connect(tmp_path / "db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StartupError, match="newer Linsang"):
        Database(tmp_path / "db")


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "db").write_bytes(b"junk" * 1000)
    with pytest.raises(StartupError, match="db: file is not a database"):
        Database(tmp_path / "db")
