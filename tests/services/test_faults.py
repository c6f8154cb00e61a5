"""Whatever is stopped, killed or overloaded, every packet and event is accounted for."""

import os
import signal
import subprocess
from contextlib import closing

import pytest

from .appliance import Standalone
from .ledger import metrics, stages, totals
from .pipeline import LINSANG
from .traffic import Traffic


@pytest.fixture
def often(bed):
    """Flags for a sensor that reports every second."""
    config = bed.folder / "often.yaml"
    config.write_text("stats:\n  interval: 1\n")
    return ["--engine-config", config]


def assert_nothing_is_missed(traffic, sensor, certain, eventually):
    """`certain` are the pings that were sent while an engine ran, and was left running."""
    eventually(lambda: traffic.alerted().keys() >= certain)
    packets, events = traffic.balance()
    alerted, stored = traffic.alerted(), sensor.events()
    assert max(alerted.values()) == 1
    assert len({event["linsang"]["id"] for event in stored}) == len(stored)
    eventually(lambda: totals(sensor.api)["events"]["stored"] == len(sensor.events()))
    assert packets["dropped_by"]["ring"] > 0
    missed = traffic.pings - len(alerted)
    assert missed <= packets["dropped_by"]["offline"] + events["lost"] + events["rejected"]

    published = metrics(sensor.api)
    for cause, number in packets["dropped_by"].items():
        assert published["packets_dropped_total", sensor.name, cause] == number
    assert published["sensor_state", sensor.name, "running"] == 1
    warnings = sensor.api.get("/ledger/losses").json()["warnings"]
    assert any(f"dropped {packets['dropped']:,} packets" in warning for warning in warnings)
    eventually(lambda: stages(sensor.api)["failing"] is None)
    return packets


def kill_engine(sensor, traffic):
    """Traffic goes on right up to the kill, and after it."""
    restarts, engine = sensor.report()["restarts"], sensor.engine
    traffic.ping()
    os.kill(engine, signal.SIGKILL)
    traffic.ping()
    sensor.wait_for("running", restarts=restarts + 1)


def test_scaled_out_with_each_part_killed_in_turn(
    scaled_out, kafka, elasticsearch, often, eventually
):
    def fails(stage):
        return eventually(lambda: (found := stages(sensor.api))["failing"] == stage and found)

    sensor = scaled_out.start(*often)
    traffic = Traffic(scaled_out.bed, sensor)
    certain = traffic.ping()
    traffic.balance()

    elasticsearch.kill()
    try:
        certain |= traffic.ping()
        assert "Cannot reach Elasticsearch" in fails("store")["summary"]
        eventually(lambda: stages(sensor.api)["indexer"]["backlog"] >= 200)
        kafka.kill()
        try:
            certain |= traffic.ping()
            traffic.overload()
            scaled_out.indexer.stop(signal.SIGKILL)
            elasticsearch.start().wait()
            assert "spools hold" in fails("kafka")["summary"]
        finally:
            kafka.start().wait()
    finally:
        elasticsearch.ensure_running()
    stuck = fails("indexer")
    assert f"{stuck['indexer']['backlog']:,} messages" in stuck["summary"]
    assert totals(sensor.api)["events"]["lost"] == 0
    scaled_out.pipeline.start_indexer()
    eventually(lambda: traffic.alerted().keys() >= certain)

    kill_engine(sensor, traffic)
    certain |= traffic.ping()
    scaled_out.server.stop(signal.SIGKILL)
    certain |= traffic.ping()
    scaled_out.start_server()
    eventually(lambda: traffic.alerted().keys() >= certain)

    sensor.stop(signal.SIGKILL)
    assert "edge is silent" in fails("sensor")["summary"]
    traffic.ping()
    sensor.start().wait_for("running")
    certain |= traffic.ping()

    packets = assert_nothing_is_missed(traffic, sensor, certain, eventually)
    assert packets["dropped_by"]["offline"] >= 200


def test_one_machine_with_the_engine_and_the_server_killed(bed, often, eventually):
    with closing(Standalone(bed, *often)) as sensor:
        sensor.wait_for("running")
        traffic = Traffic(bed, sensor)
        certain = traffic.ping()
        traffic.overload()
        traffic.balance()
        kill_engine(sensor, traffic)
        certain |= traffic.ping()
        traffic.balance()
        traffic.ping(5000)
        sensor.restart(signal.SIGKILL)
        sensor.wait_for("running")
        certain |= traffic.ping()
        assert_nothing_is_missed(traffic, sensor, certain, eventually)


def test_on_a_small_volume_the_oldest_goes_and_ingest_continues(bed, often, eventually):
    def removed(kind):
        return metrics(sensor.api)["storage_removed_bytes_total", kind, "disk"]

    def found(number):
        query = {"q": f"payload_printable:ping?{number}?=*", "limit": 0}
        return sensor.api.get("/events", params=query).raise_for_status().json()["total"]

    def overfill():
        numbers = traffic.ping(1500, lambda: b"=" + os.urandom(1300))
        eventually(lambda: found(max(numbers)))
        return removed("events") + removed("packets") > volume

    volume, data = 64 << 20, bed.folder / "data"
    data.mkdir()
    bed.run("mount", "-t", "tmpfs", "-o", f"size={volume}", "tmpfs", data)
    with closing(Standalone(bed, *often)) as sensor:
        # The volume, and so the database, can only be seen from the bed.
        create = [LINSANG, "token", "create", "inside", "--role", "admin", "--data-dir", data]
        token = subprocess.check_output([*bed.inside, *create], text=True).strip()
        sensor.api.headers["Authorization"] = f"Bearer {token}"
        sensor.wait_for("running")
        traffic = Traffic(bed, sensor)
        eventually(overfill)
        assert removed("events") > 0
        # Retention removes packets, unless the engine has found the disk nearly full first.
        [alert] = sensor.api.get("/events", params={"q": "sid:1", "limit": 1}).json()["items"]
        kept = sensor.api.get(f"/flows/{alert['flow_id']}/packets")
        assert kept.status_code in (200, 404)
        assert b"ping 0 " not in kept.content
        assert found(0) == 0
        assert "the disk was nearly full" in sensor.api.get("/storage").json()["warning"]
        assert "the disk was nearly full" in sensor.server.log

        # Something else takes every last byte, again and again.
        bed.run("sh", "-c", f"timeout 4 sh -c 'while :; do cat /dev/zero; done' >{data}/x 2>&-; :")
        bed.run("rm", data / "x")
        overfill()
        packets, events = traffic.balance()
        assert (packets["dropped"], events["lost"]) == (0, 0)
        assert events["stored"] >= traffic.pings
