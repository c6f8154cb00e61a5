import json
import time
from contextlib import closing

import pytest

from linsang.database import Database
from linsang.ledger import reports
from linsang.ledger.keeper import Keeper, Waiting
from linsang.ledger.models import MinuteRow
from linsang_ingest.sources import Batch
from linsang_ingest.stores.embedded import EmbeddedStore

NOON = 1714564800


def test_missing_events_are_queued_only_while_they_may_still_come(tmp_path):
    def report(offset):
        row = {"run": "a", "minute": NOON, "events_made": 3}
        line = {"timestamp": "2024-05-01T12:00:30Z", "event_type": "stats", "host": "edge"}
        line["stats"] = {"linsang": {"ledger": [row]}}
        store.live().append(Batch("test", [json.dumps(line).encode()], [offset], ""))

    def queued_and_lost(cleared, *spooling):
        Keeper(database, store.upkeep, lambda: Waiting(cleared, frozenset(spooling))).update()
        with database.read() as session:
            row = session.get(MinuteRow, ("edge", NOON))
            return row.events_queued, row.lost_unaccounted

    with closing(Database(tmp_path / "db")) as database, closing(EmbeddedStore(tmp_path)) as store:
        before, after = time.time(), time.time() + 3600
        report(0)
        assert queued_and_lost(before) == (3, 0), "Kafka still holds messages of that time"
        assert queued_and_lost(after, "edge") == (3, 0), "the spool has stood still since"
        report(1)
        assert queued_and_lost(after, "edge") == (0, 3)


@pytest.mark.parametrize(
    ("before", "now", "packets"),
    [
        (None, (1000, 8, 50), 50),
        (None, (1000, 900, 50), 0),
        ((1000, 900, 50), (1008, 909, 70), 20),
        ((1000, 900, 50), (1030, 8, 20), 20),
        ((1000, 8, 50), (1100, 16, 70), 70),
        ((1000, 900, 50), (1600, 908, 70), 20),
    ],
    ids=["new", "long running", "going on", "restarted", "restarted and busier", "clock stepped"],
)
def test_suricatas_counters_are_turned_into_what_is_new(before, now, packets):
    def reading(values):
        return dict(zip(("second", "uptime", "packets_analysed"), values, strict=True))

    assert reports.growth(reading(before) if before else {}, reading(now))[0] == packets
