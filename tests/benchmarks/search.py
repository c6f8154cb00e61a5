"""Times what the console asks of the embedded store, over a day of live events.

From the checkout: .venv/bin/python -m tests.benchmarks.search [--events N] [--keep FOLDER]
"""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256
from itertools import islice
from pathlib import Path

import httpx

from linsang_ingest.sources import Batch
from linsang_ingest.stores.embedded import EmbeddedStore

from ..conftest import Appliance
from .events import add_arguments, line_of, live_records

DAY = 86_400
BATCH = 50_000
RUNS = 5
# The sample has a handful of clients. Each round of it moves them to one of so many networks.
NETWORKS = 250
ROUND = 2500
TRIAGED = 300


def spread(records):
    for number, record in enumerate(records):
        for side in ("src_ip", "dest_ip"):
            if record.get(side, "").startswith("10.0."):
                record[side] = f"10.{number // ROUND % NETWORKS}.{record[side][5:]}"
        # Some logs have no hashes. As on a real network, most files are seen only once.
        if "fileinfo" in record:
            record["fileinfo"] = record["fileinfo"] | {"sha256": sha256(b"%d" % number).hexdigest()}
        yield record


def build(arguments, folder):
    """Through the store's own sink. A finished store of the same size is used again."""
    wanted, note = f"{arguments.events} {arguments.eve}", folder / "built"
    if note.exists() and note.read_text() == wanted:
        return
    shutil.rmtree(folder / "data", ignore_errors=True)
    note.unlink(missing_ok=True)
    appliance = Appliance(folder)
    with closing(appliance):
        appliance.start()
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        records = live_records(arguments, Path(scratch), arguments.events / DAY)
        lines = map(line_of, spread(records))
        with (
            closing(EmbeddedStore(appliance.data_dir / "events")) as store,
            ThreadPoolExecutor(1) as storing,
        ):
            stored, last = 0, None
            while batch := list(islice(lines, BATCH)):
                offsets = range(stored, stored := stored + len(batch))
                if last:
                    last.result()
                last = storing.submit(store.live().append, Batch("bench", batch, offsets, ""))
            last.result()
    note.write_text(wanted)
    print(f"Stored {stored:,} events in {time.monotonic() - began:.0f} s")


def measure(api, name, target, *requests):
    """The requests go together, as a page sends them. Returns whether the target was met."""

    def get(request):
        path, parameters = request
        if "q" in parameters:  # A query of its own for each run, so that none is remembered.
            parameters = parameters | {"q": f"{parameters['q']} -flow_id:{len(seconds)}"}
        return api.get(path, params=parameters).raise_for_status().json()

    seconds = []
    with ThreadPoolExecutor(len(requests)) as together:
        for _ in range(RUNS):
            began = time.monotonic()
            answer, *_ = together.map(get, requests)
            seconds.append(time.monotonic() - began)
    if not answer["total"]:
        raise SystemExit(f"{name} found nothing, so its time means nothing.")
    median = statistics.median(seconds)
    print(
        f"{name:<44} {median:6.2f} s (first {seconds[0]:5.2f}, target {target:>2}) "
        f"{answer['total']:>11,} found{'' if median <= target else '  MISSED'}",
        flush=True,
    )
    return median <= target


def measure_cancelling(appliance, api):
    """Returns whether the server stops working on a slow search whose caller has gone."""

    def ticks():
        figures = Path(f"/proc/{appliance.process.pid}/stat").read_text().rpartition(")")[2].split()
        return int(figures[11]) + int(figures[12])

    try:
        api.get("/events", params={"q": "ip_v:5"}, timeout=0.5)
    except httpx.ReadTimeout:
        left, before = time.monotonic(), 0
    else:
        print("No search is slow enough to cancel.")
        return True
    while (now := ticks()) > before + 1:
        before = now
        time.sleep(0.1)
    seconds = time.monotonic() - left
    print(f"A cancelled search stops within {seconds:.1f} s")
    return seconds < 1


def cases(api):
    """Values come from the store, so that any EVE file will do."""

    def latest(field):
        found = api.get("/events", params={"q": f"{field}:*", "limit": 1}).json()["items"]
        if not found:
            return None
        [event] = found
        for key in field.split("."):
            event = event[key][0] if isinstance(event[key], list) else event[key]
        return json.dumps(event)

    def search(q):
        return ("/events", {"q": q, "limit": 200}), ("/events/histogram", {"q": q, "buckets": 90})

    inbox = ("/alerts", {"limit": 200})
    yield "Inbox", 1, inbox
    groups = api.get("/alerts", params={"limit": TRIAGED}).json()["items"]
    keys = [{key: group[key] for key in ("sid", "src_ip", "dest_ip")} for group in groups[::2]]
    archived = api.post("/alerts/actions", json={"kind": "archive", "groups": keys}).json()
    try:
        yield f"Inbox, {len(keys)} groups archived", 1, inbox
    finally:
        api.delete(f"/alerts/actions/{archived['id']}")

    flow = latest("flow_id")
    records = ("/events", {"q": f"flow_id:{flow}", "order": "asc"})
    yield "A flow's page", 1, records, *((f"/flows/{flow}{part}", {}) for part in ("", "/related"))
    for field in (
        *("src_ip", "dest_port", "app_proto", "alert.signature_id", "dns.queries.rrname"),
        *("tls.sni", "http.url", "http.http_user_agent", "fileinfo.sha256", "tls.fingerprint"),
    ):
        if value := latest(field):
            yield f"Search and histogram: {field}", 1, *search(f"{field}:{value}")
        else:
            print(f"No event has {field}, so it is not timed.")
    yield "Search and histogram: a network", 1, *search("ip:10.0.0.0/16")
    yield "Search and histogram: free text", 10, *search(latest("tls.sni"))
    for field in ("tls.version", "flow.state", "dns.answers.ttl", "pkt_src"):
        yield f"Search and histogram: {field}", 10, *search(f"{field}:{latest(field)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser, events=10_000_000)
    parser.add_argument("--keep", type=Path, help="where the store is kept between runs")
    arguments = parser.parse_args()
    folder = arguments.keep or Path(tempfile.gettempdir(), f"linsang-search-{arguments.events}")
    folder.mkdir(parents=True, exist_ok=True)
    build(arguments, folder)
    with closing(Appliance(folder)) as appliance:
        appliance.start("--retention-days", 0)
        api = appliance.client()
        # The ledger counts what is new to it first, which is no part of a search.
        total = api.get("/events", params={"limit": 0}).json()["total"]
        while api.get("/ledger").json()["totals"]["events"]["stored"] < total:
            time.sleep(1)
        print(f"{total:,} events in {folder}; the median of {RUNS} runs")
        met = [measure(api, *case) for case in cases(api)]
        met.append(measure_cancelling(appliance, api))
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
