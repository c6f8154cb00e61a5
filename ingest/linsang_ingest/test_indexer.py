import json
import signal
import subprocess
import sys
from contextlib import closing

from linsang_ingest.indexer import index
from linsang_ingest.sources.files import FileSource
from linsang_ingest.stores import Order, Selection
from linsang_ingest.stores.embedded import EmbeddedStore

KILLED_AFTER_ONE_BATCH = """
import os, signal, sys
from pathlib import Path
from linsang_ingest.indexer import index
from linsang_ingest.sources.files import FileSource
from linsang_ingest.stores.embedded import EmbeddedStore

source = FileSource("file", Path(sys.argv[1]), batch_size=2000)
store = EmbeddedStore(Path(sys.argv[2]))
index(source, store.live(), lambda _: os.kill(os.getpid(), signal.SIGKILL))
"""


def test_after_a_kill_indexing_goes_on_where_it_was(tmp_path):
    path, folder = tmp_path / "eve.json", tmp_path / "store"
    records = [
        {"timestamp": f"2024-05-01T0{n % 3}:00:00Z", "event_type": "flow", "flow_id": n}
        for n in range(100)
    ]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    killed = subprocess.run([sys.executable, "-c", KILLED_AFTER_ONE_BATCH, path, folder])
    assert killed.returncode == -signal.SIGKILL

    with closing(EmbeddedStore(folder)) as store:
        kept = store.search(Selection(), Order.ASCENDING, 0).total
        tally = index(FileSource("file", path), store.live())
        events = store.search(Selection(), Order.ASCENDING, 1000).events

    assert 0 < kept < 100
    assert (tally.events["flow"], tally.duplicates) == (100 - kept, 0)
    assert sorted(event["flow_id"] for event in events) == list(range(100))
