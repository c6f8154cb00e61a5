"""Live alerts for a server without a sensor: a morning's queue, mostly from one scanner."""

import json
import time
from contextlib import closing
from datetime import UTC, datetime
from itertools import count

from linsang_ingest.sources import Batch
from linsang_ingest.stores.embedded import EmbeddedStore

SCANNER, SERVER, VICTIM = "203.0.113.9", "10.0.0.80", "fd00:0000:0000:0000:0000:0000:0000:0007"
SCAN, TROJAN = 2001, 2002
START = int(time.time()) - 3 * 3600
_numbers = count()


def alert(second, sid=SCAN, source=SCANNER, destination=SERVER, **members):
    signature, severity = ("Port scan", 3) if sid == SCAN else ("Trojan check-in", 1)
    return {
        "timestamp": datetime.fromtimestamp(START + second, UTC).isoformat(),
        "event_type": "alert",
        "flow_id": 1 + next(_numbers),
        "src_ip": source,
        "dest_ip": destination,
        "alert": {"signature_id": sid, "signature": signature, "severity": severity},
    } | members


def morning():
    """10,000 alerts in 11 groups, beside what is no alert for an analyst."""
    return [
        *(alert(second) for second in range(9500)),
        *(alert(n, SCAN, f"198.51.100.{n % 9}") for n in range(450)),
        *(alert(9600 + n, TROJAN, VICTIM, "192.0.2.66") for n in range(50)),
        alert(5, 2210045),
        alert(5, event_type="anomaly"),
    ]


def append(store, records):
    lines = [json.dumps(record, ensure_ascii=False).encode() for record in records]
    store.live().append(Batch("test", lines, [next(_numbers) for _ in lines], ""))


def arrive_embedded(appliance, records):
    """Only one process may have the store open, so the server is restarted."""
    appliance.stop()
    with closing(EmbeddedStore(appliance.data_dir / "events")) as store:
        append(store, records)
    appliance.start()
