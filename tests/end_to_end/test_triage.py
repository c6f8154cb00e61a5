"""Triage and the stream, through the client. `tests/services` runs this again on Elasticsearch."""

import json
import subprocess
import sys
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path

import pytest

from linsang.client import ApiError, Client
from linsang_ingest.stores.embedded import EmbeddedStore

from .live import SCAN, SCANNER, SERVER, START, TROJAN, VICTIM, alert, arrive_embedded, morning


@pytest.fixture(scope="module")
def arrive(shared_appliance):
    return partial(arrive_embedded, shared_appliance)


@pytest.fixture(scope="module")
def expire(shared_appliance):
    """Removes all live events, as retention does."""

    def expire():
        shared_appliance.stop()
        with closing(EmbeddedStore(shared_appliance.data_dir / "events")) as store:
            for holding in store.upkeep.usage().holdings:
                store.upkeep.remove(holding, lambda: None)
        shared_appliance.start()

    return expire


@pytest.fixture(scope="module")
def clients(shared_appliance, arrive):
    arrive(morning())
    roles = ("viewer", "analyst", "admin")
    clients = {role: Client(shared_appliance.url, shared_appliance.token(role)) for role in roles}
    yield clients
    for client in clients.values():
        client.close()


@pytest.fixture
def analyst(clients):
    yield clients["analyst"]
    for action in list(clients["admin"].triage_actions()):
        clients["admin"].undo(action)


def counts(client, query="", **options):
    return [group.count for group in client.alerts(query, sort="count", **options)]


def refusal(attempt, *arguments, **options):
    with pytest.raises(ApiError) as refused:
        attempt(*arguments, **options)
    return refused.value.status


def test_the_queue_is_grouped_and_holds_no_engine_events(analyst):
    groups = analyst.alerts()
    trojan, scan = groups[:2]
    assert (len(groups), sum(group.count for group in groups)) == (11, 10_000)
    assert (trojan.signature, trojan.severity, trojan.src_ip) == ("Trojan check-in", 1, VICTIM)
    assert (scan.sid, scan.src_ip, scan.dest_ip, scan.count) == (SCAN, SCANNER, SERVER, 9500)
    assert (scan.first.timestamp(), scan.last.timestamp()) == (START, START + 9499)

    page = analyst.request("GET", "/alerts", params={"limit": 4})
    assert (page["total"], page["alerts"]) == (11, 10_000)
    rest = analyst.request("GET", "/alerts", params={"cursor": page["next"]})
    assert [g["src_ip"] for g in page["items"] + rest["items"]] == [g.src_ip for g in groups]


def test_a_group_is_taken_back_out_of_an_archive_of_all(analyst):
    everything = analyst.triage_all("archive", "", comment="Night shift")
    assert (everything.alerts, everything.groups, counts(analyst)) == (10_000, 11, [])
    [trojan] = analyst.alerts("trojan", state="archived")
    assert analyst.alert_group(trojan, state="archived").history == [everything]

    analyst.triage("restore", trojan)
    assert (counts(analyst), sum(counts(analyst, state="archived"))) == ([50], 9950)
    analyst.triage_all("archive", "trojan")
    assert counts(analyst) == []
    analyst.triage_all("restore", f"sid:{SCAN}", state="archived")
    assert sum(counts(analyst)) == 9950


def test_an_escalation_shows_who_and_when_and_a_viewer_cannot_change_it(analyst, clients):
    viewer = clients["viewer"]
    [trojan] = analyst.alerts("trojan")
    action = analyst.triage("escalate", trojan, comment="Beacons to a new host")
    [seen] = viewer.alerts(state="escalated")
    assert (seen.count, seen.comments, seen.escalation) == (50, 1, action)
    assert (action.actor, action.comment) == ("test-analyst", "Beacons to a new host")
    assert counts(viewer, "trojan") == counts(viewer, state="archived") == []
    assert counts(viewer, "scan", state="escalated") == []
    assert refusal(viewer.undo, action) == refusal(viewer.triage, "resolve", seen) == 403

    resolved = clients["admin"].triage("resolve", seen)
    assert (counts(viewer, state="escalated"), counts(viewer, state="archived")) == ([], [50])
    assert refusal(analyst.undo, resolved) == 403
    assert viewer.alert_group(seen).history == [resolved, action]


def test_all_that_match_can_be_commented_on_or_escalated(analyst):
    assert analyst.triage_all("comment", "ip:198.51.100.0/24", comment="Our audit").groups == 9
    assert sorted(group.comments for group in analyst.alerts()) == [0] * 2 + [1] * 9
    analyst.triage_all("escalate", "ip:198.51.100.0/31")
    assert counts(analyst, state="escalated") == [50, 50]


def test_an_action_that_makes_no_sense_is_refused(analyst):
    def post(**new):
        return refusal(analyst.request, "POST", "/alerts/actions", json={"kind": "archive"} | new)

    assert post() == post(groups=[]) == post(groups=[{"src_ip": "10.0.0.0/8"}]) == 422
    assert post(kind="comment", matching={}, comment=" ") == 422
    assert post(matching={"q": "src_pi:1"}) == post(matching={}, mark="1.x") == 400
    assert post(groups=[{"sid": 7}]) == post(matching={"q": "nothing"}) == 404
    assert post(kind="resolve", matching={}) == post(matching={}, investigation="none") == 404
    assert list(analyst.triage_actions()) == []


def test_an_investigation_has_its_own_triage_which_outlasts_an_analysis(analyst, clients):
    admin = clients["admin"]
    case = admin.wait(admin.request("POST", "/investigations/sample")["id"])
    inside = {"investigation": case.id}
    assert sum(counts(analyst, **inside)) == case.counts["alert"]
    [traversal] = analyst.alerts('"path traversal"', **inside)
    analyst.triage("escalate", traversal, **inside)
    analyst.triage_all("archive", "", **inside)
    assert (counts(analyst, **inside), sum(counts(analyst))) == ([], 10_000)

    kept = analyst.alert_group(traversal, state="escalated", **inside).evidence
    assert {"alert", "http", "flow"} <= {record["event_type"] for record in kept.records}
    packets = analyst.request("GET", f"/alerts/evidence/{kept.id}/packets")
    assert b"../../etc/passwd" in packets
    assert len(packets) == kept.packets_size

    admin.add_rules('alert http any any -> any any (msg:"New"; http.uri; content:"passwd"; sid:9;)')
    admin.analyse_again(case.id)
    assert [group.signature for group in analyst.alerts(**inside)] == ["New"]
    admin.delete_investigation(case.id)
    assert refusal(analyst.request, "GET", f"/alerts/evidence/{kept.id}/packets") == 404


def test_later_arrivals_stay_in_the_inbox_and_undo_brings_back_the_rest(analyst, arrive):
    seen = analyst.request("GET", "/alerts")["mark"]
    arrive([alert(7), alert(9700), alert(9620, TROJAN, VICTIM, "192.0.2.66")])
    scans = {"kind": "archive", "matching": {"q": f"src_ip:{SCANNER}"}, "mark": seen}
    assert analyst.request("POST", "/alerts/actions", json=scans)["alerts"] == 9500
    trojan = {"sid": TROJAN, "src_ip": "fd00::7", "dest_ip": "192.0.2.66"}
    one = {"kind": "archive", "groups": [trojan], "mark": seen}
    assert analyst.request("POST", "/alerts/actions", json=one)["alerts"] == 50
    assert counts(analyst) == [*[50] * 9, 2, 1]
    assert counts(analyst, state="archived") == [9500, 50]

    for action in list(analyst.triage_actions()):
        analyst.undo(action)
    assert counts(analyst) == [9502, 51, *[50] * 9]


def test_a_stream_misses_nothing_and_repeats_nothing(analyst, arrive, shared_appliance):
    stream = analyst.stream("sid:3001")
    command = [Path(sys.executable).with_name("linsang"), "tail", "sid:3001", "--json"]
    command += ["--limit", "1200", "--url", analyst.url, "--token", shared_appliance.token()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tail:
        try:
            assert tail.stderr.readline().startswith(b"Following")
            # Backwards in time, over several segments, and more than one read holds.
            sent = [alert(-30 * n, 3001, payload_printable=f"\u2028\n\n{n}") for n in range(1200)]
            arrive([alert(1, 3002), *sent])
            printed = tail.communicate(timeout=120)[0].splitlines()
        finally:
            tail.kill()
    first = list(islice(stream, 700))
    rest = list(islice(analyst.stream("sid:3001", cursor=stream.cursor), 500))
    for received in (first + rest, map(json.loads, printed)):
        texts = sorted(event["payload_printable"] for event in received)
        assert texts == sorted(event["payload_printable"] for event in sent)
    assert refusal(analyst.stream, "src_pi:1") == refusal(analyst.stream, cursor="x") == 400


def test_an_escalation_keeps_its_evidence_when_the_events_have_gone(analyst, expire):
    [trojan] = analyst.alerts(f"sid:{TROJAN}")
    analyst.triage("escalate", trojan)
    latest = list(analyst.search(f"sid:{TROJAN}", limit=20))
    expire()
    assert analyst.count() == 0
    [kept] = analyst.alerts(state="escalated")
    detail = analyst.alert_group(kept, state="escalated")
    assert (kept.count, detail.alerts, detail.evidence.records) == (
        trojan.count,
        latest,
        latest[:1],
    )
    assert "no enrolled sensor" in detail.evidence.packets_problem
    analyst.triage("resolve", kept)
    assert analyst.alerts(state="escalated") == []
