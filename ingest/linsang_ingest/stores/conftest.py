import json

import pytest

from linsang_ingest.sources import Batch
from linsang_ingest.stores.embedded import EmbeddedStore


@pytest.fixture(scope="session")
def open_store(tmp_path_factory):
    """Makes an empty store."""
    return lambda: EmbeddedStore(tmp_path_factory.mktemp("store"))


@pytest.fixture(scope="session")
def batch():
    """Makes a batch. A dict is a record, with a time and type unless it has its own."""

    def make(*records, source="source", start=0):
        defaults = {"timestamp": "2024-05-01T12:00:00.000000+0000", "event_type": "flow"}
        lines = [
            record if isinstance(record, bytes) else json.dumps(defaults | record).encode()
            for record in records
        ]
        end = start + len(lines)
        return Batch(source, lines, range(start, end), str(end))

    return make
