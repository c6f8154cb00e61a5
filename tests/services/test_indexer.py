"""`linsang index` and `linsang replay`, between real Kafka and real Elasticsearch."""

import json
import re
import signal
from dataclasses import replace

from confluent_kafka.admin import AdminClient

from .pipeline import copies, linsang, message

FOREIGN = b'{"timestamp":"2024-05-01T12:00:00.000000+0000","event_type":"flow"}'


def assert_each_once(events, lines):
    def identity(event):
        return event["linsang"]["id"]

    assert sorted(events, key=identity) == sorted(map(json.loads, lines), key=identity)


def test_a_new_group_stores_all_that_was_sent_before_and_a_resend_adds_nothing(pipeline, eve):
    pipeline.send(map(message, eve + eve[:100]))
    indexer = pipeline.start_indexer()
    assert_each_once(pipeline.drained(), eve)
    assert indexer.stop() == 0
    assert f"stored: {len(eve)}. Stats stored: 0. Duplicates: 100. Dead letters: 0" in indexer.log


def test_indexers_share_the_partitions_and_one_takes_over_from_another(pipeline, eve, eventually):
    def share(indexer):
        shares = re.findall(r"Reading partitions (\[.*\])", indexer.log)
        return json.loads(shares[-1]) if shares else []

    one, two = pipeline.start_indexer(), pipeline.start_indexer()
    eventually(lambda: share(one) and share(two) and sorted(share(one) + share(two)) == [*range(8)])
    pipeline.send(map(message, eve))
    pipeline.drained()
    assert one.stop() == 0
    assert 0 < int(re.search(r"Events stored: (\d+)", one.log)[1]) < len(eve)
    later = copies(eve, [2])
    pipeline.send(map(message, later))
    assert_each_once(pipeline.drained(), eve + later)


def test_each_event_is_stored_once_when_the_indexer_is_killed(
    pipeline, eve, elasticsearch, eventually
):
    def stored():
        found = elasticsearch.request("GET", f"/{pipeline.name}.live.*/_stats/indexing")
        return found["_all"]["primaries"].get("indexing", {}).get("index_total", 0)

    lines = copies(eve, range(25_000 // len(eve) + 1))
    pipeline.send(map(message, lines))
    for _ in range(2):
        before = stored()
        indexer = pipeline.start_indexer()
        # Part of a batch is in the store, and not yet committed.
        eventually(lambda since=before: stored() > max(since, len(lines) - pipeline.backlog()))
        indexer.stop(signal.SIGKILL)
        assert pipeline.backlog() > 0
    pipeline.start_indexer()
    assert_each_once(pipeline.drained(), lines)


def test_events_wait_in_kafka_while_elasticsearch_is_away(pipeline, eve, elasticsearch, eventually):
    indexer = pipeline.start_indexer()
    pipeline.send(map(message, eve))
    eventually(lambda: pipeline.backlog() == 0)
    later = copies(eve, [2])
    elasticsearch.kill()
    try:
        pipeline.send(map(message, later))
        eventually(lambda: "Cannot reach Elasticsearch" in indexer.log)
        impatient = pipeline.start_indexer()
        eventually(lambda: "Cannot reach Elasticsearch" in impatient.log)
        assert impatient.stop() == 0
        assert pipeline.backlog() == len(later)
    finally:
        elasticsearch.start().wait()
    assert_each_once(pipeline.drained(), eve + later)
    assert pipeline.dead_letters() == []


def test_the_indexer_outlives_a_broker_that_is_killed(pipeline, eve, kafka, eventually):
    indexer = pipeline.start_indexer()
    pipeline.send(map(message, eve))
    eventually(lambda: pipeline.backlog() < len(eve))
    kafka.kill()
    kafka.start().wait()
    later = copies(eve, [2])
    pipeline.send([*map(message, later), (b"junk", None, None)])
    assert_each_once(pipeline.drained(), eve + later)
    assert {value for value, _ in pipeline.dead_letters()} == {b"junk"}
    assert 0 < indexer.log.count("WARNING") < 10


def test_a_cluster_that_was_emptied_gets_its_mappings_again(pipeline, elasticsearch):
    pipeline.start_indexer()
    pipeline.send([(FOREIGN, "k", None)])
    pipeline.drained()
    [index] = elasticsearch.request("GET", f"/{pipeline.name}.live.*/_alias")
    mapping = elasticsearch.request("GET", f"/{index}/_mapping")
    for path in (f"/{index},{pipeline.name}.spans", f"/_index_template/{pipeline.name}.*"):
        elasticsearch.request("DELETE", path)
    pipeline.send([(FOREIGN, "k", None)])
    assert len(pipeline.drained()) == 1
    assert elasticsearch.request("GET", f"/{index}/_mapping") == mapping


def test_a_header_that_is_not_text_stops_nothing(pipeline):
    odd = [[(b"\xff", b"1")], {"linsang-id": b"\xff"}, {"linsang-id": None}, {"linsang-id": "\n"}]
    pipeline.send((value, "k", headers) for headers in odd for value in (FOREIGN, b"junk"))
    pipeline.start_indexer()
    assert len(pipeline.drained()) == len(pipeline.dead_letters()) == len(odd)


def test_items_that_the_cluster_has_no_room_for_are_tried_until_it_has(
    pipeline, elasticsearch, eventually
):
    def limit_shards(limit):
        settings = {"persistent": {"cluster.max_shards_per_node": limit}}
        elasticsearch.request("PUT", "/_cluster/settings", json=settings)

    indexer = pipeline.start_indexer()
    pipeline.send([(FOREIGN, "k", None)])
    pipeline.drained()
    limit_shards(1)
    try:
        pipeline.send([(FOREIGN, "k", None), (FOREIGN.replace(b"2024", b"2025"), "k", None)])
        eventually(lambda: "cannot take 1 records now" in indexer.log)
    finally:
        limit_shards(None)
    assert len(pipeline.drained()) == 3
    assert pipeline.dead_letters() == []


def test_foreign_events_are_known_by_topic_partition_and_offset(pipeline, kafka, eventually):
    pretty = b"\xef\xbb\xbf" + json.dumps(json.loads(FOREIGN), indent=2).encode() + b"\r\n"
    sent = [(FOREIGN, "k", None), (FOREIGN + b"\n", "k", None), (pretty, "k", None)]
    pipeline.send([*sent, (FOREIGN, "k", {"linsang-id": "stated"})])
    indexer = pipeline.start_indexer()
    events = pipeline.drained()
    *derived, stated = [event.pop("linsang")["id"] for event in events]
    assert events == [json.loads(FOREIGN)] * 4
    assert [re.fullmatch(r"[0-9a-f]{32}-\d-(\d)", id)[1] for id in derived] == ["0", "1", "2"]
    assert stated == "stated"
    indexer.stop()

    again = pipeline.start_indexer("--kafka-group", f"{pipeline.name}-again")
    other_group = replace(pipeline.subscription, group=f"{pipeline.name}-again")
    eventually(lambda: pipeline.backlog(other_group) == 0)
    again.stop()
    assert "Duplicates: 4." in again.log

    admin = AdminClient({"bootstrap.servers": kafka.address})
    admin.delete_topics([pipeline.name])[pipeline.name].result()
    eventually(lambda: not pipeline.topics.waiting(pipeline.subscription))
    pipeline.topics.create()
    pipeline.send(sent)
    pipeline.start_indexer()
    assert len(pipeline.drained()) == 7


def test_what_cannot_be_stored_is_a_dead_letter_until_a_replay_stores_it(pipeline, elasticsearch):
    def block(blocked):
        settings = {"index.blocks.write": blocked}
        elasticsearch.request("PUT", f"/{pipeline.name}.live.*/_settings", json=settings)

    def reasons():
        return {value: headers["linsang-reason"] for value, headers in pipeline.dead_letters()}

    pipeline.start_indexer()
    pipeline.send([(FOREIGN, "k", None)])
    pipeline.drained()
    block(True)
    bad = {
        b"junk\n\xff": b"not JSON in UTF-8",
        None: b"not JSON in UTF-8",
        b'{"event_type":"flow"}': b"no valid timestamp",
    }
    good = FOREIGN.replace(b"2024", b"2025")
    pipeline.send((value, "k", None) for value in [*bad, FOREIGN, good])
    assert len(pipeline.drained()) == 2
    found = reasons()
    assert found.pop(FOREIGN).startswith(b"cluster_block_exception")
    assert found == bad
    headers = dict(pipeline.dead_letters())

    block(False)
    first, second = linsang("replay", *pipeline.flags), linsang("replay", *pipeline.flags)
    assert "Events stored: 1. Stats stored: 0. Duplicates: 0. Dead letters: 3" in first.stdout
    assert "Events stored: 0. Stats stored: 0. Duplicates: 0. Dead letters: 3" in second.stdout
    identities = [event["linsang"]["id"].encode() for event in pipeline.drained()]
    assert len(identities) == 3
    assert headers.pop(FOREIGN)["linsang-id"] in identities
    assert dict(pipeline.dead_letters()) == headers


def test_a_replay_with_nothing_to_do_ends(pipeline):
    result = linsang("replay", *pipeline.flags)
    assert (result.returncode, result.stdout[:17]) == (0, "Events stored: 0.")
