"""The store for one machine: DuckDB files, all owned by one process."""

from linsang_ingest.stores.embedded.store import EmbeddedStore

__all__ = ["EmbeddedStore"]
