"""Alembic migrations of the SQLite schema. One that has been released is never edited."""
