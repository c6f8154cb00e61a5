"""The ledger and retention, of a server on Kafka and Elasticsearch."""

import json
import os
import time
from datetime import UTC, datetime

import pytest

from .ledger import metrics, totals
from .pipeline import linsang

START = int(time.time()) // 60 * 60 - 600


def line(second, event_type, **members):
    stamp = f"{datetime.fromtimestamp(second, UTC):%Y-%m-%dT%H:%M:%S.%f%z}"
    return json.dumps({"timestamp": stamp, "event_type": event_type} | members), "key", None


@pytest.fixture
def serve(appliance, pipeline):
    def serve(*flags):
        appliance.stop()
        appliance.start(*pipeline.flags, *flags)
        return appliance.client("viewer")

    return serve


def test_suricatas_events_are_found_and_its_counters_fill_the_ledger(pipeline, serve, eventually):
    def stats(second, uptime, packets, drops):
        capture = {"kernel_packets": packets + drops, "kernel_drops": drops, "errors": 0}
        decoder = {"pkts": packets, "bytes": packets * 100, "event": {"ipv4": {"trunc_pkt": 0}}}
        counters = {"uptime": uptime, "capture": capture, "decoder": decoder}
        return line(START + second, "stats", stats=counters)

    ends = {"src_ip": "10.0.0.1", "dest_ip": "fd00:0000:0000:0000:0000:0000:0000:0001"}
    rule = {"action": "allowed", "gid": 1, "signature_id": 7, "signature": "Test", "severity": 3}
    query = {"type": "query", "id": 1, "rrname": "a.example", "rrtype": "A", "tx_id": 0}
    pipeline.send(
        [
            line(START + 1, "alert", flow_id=2**50, alert=rule, **ends),
            line(START + 2, "dns", flow_id=2**50, dns=query, **ends),
            *(stats(8, 8, 100, 0), stats(16, 16, 250, 5), stats(64, 64, 300, 9)),
            stats(190, 8, 40, 1),
        ]
    )
    pipeline.start_indexer()
    api = serve()
    eventually(lambda: (totals(api)["packets"]["seen"], totals(api)["events"]["made"]) == (350, 2))
    assert api.get("/events", params={"q": "sid:7 ip:fd00::1"}).json()["total"] == 1
    [unnamed] = api.get("/ledger").json()["sensors"]
    steps = [step["figures"] and step["figures"]["packets"] for step in unnamed["steps"][:4]]
    figures = [step and (step["analysed"], step["dropped_by"]["ring"]) for step in steps]
    assert (unnamed["name"], figures) == ("", [(250, 5), (50, 4), None, (40, 1)])


def test_a_dead_letter_is_rejected_until_it_is_replayed_and_a_removed_event_stays_stored(
    pipeline, serve, elasticsearch, eventually
):
    def block(blocked):
        settings = {"index.blocks.write": blocked}
        elasticsearch.request("PUT", f"/{pipeline.name}.live.*/_settings", json=settings)

    def wait_for(**wanted):
        eventually(lambda: totals(api)["events"].items() >= wanted.items())

    old = START - 86_400
    api = serve()
    pipeline.start_indexer()
    pipeline.send(line(old, "flow", host="edge", noise=os.urandom(2000).hex()) for _ in range(900))
    wait_for(made=900, stored=900)
    block(True)
    pipeline.send([line(old, "flow", host="edge")])
    wait_for(made=901, stored=900, rejected=1)
    eventually(lambda: metrics(api)["kafka_dead_letters", pipeline.name] == 1)
    block(False)
    assert linsang("replay", *pipeline.flags).returncode == 0
    wait_for(made=901, stored=901, rejected=0)

    pipeline.send([line(time.time(), "flow", host="edge")])
    wait_for(stored=902)
    api = serve("--disk-budget", 1)
    [removal] = eventually(lambda: api.get("/storage").json()["removals"])
    assert (removal["kind"], removal["cause"]) == ("events", "budget")
    assert api.get("/events").json()["total"] == 1
    assert [disk["name"] for disk in api.get("/storage").json()["disks"]] == [
        "data",
        "elasticsearch",
    ]
    wait_for(made=902, stored=902, lost=0)
