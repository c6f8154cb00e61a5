"""Whatever is stopped, killed or overloaded, every packet and event is accounted for."""

import os
import re
import signal
from contextlib import closing

import pytest
from playwright.sync_api import expect

from .. import receivers
from ..browser.console import section
from .appliance import Standalone
from .ledger import metrics, stages, totals
from .traffic import Traffic


@pytest.fixture
def server(scaled_out, often):
    scaled_out.start(*often)
    return scaled_out.server


@pytest.fixture
def hook(client):
    with receivers.webhook() as hook:
        destination = {"kind": "webhook", "url": hook.url}
        client.create_channel("Pager", destination, health=True, throttle_seconds=1)
        yield hook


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
    scaled_out, page, client, hook, kafka, elasticsearch, eventually
):
    def fails(stage):
        return eventually(lambda: (found := stages(sensor.api))["failing"] == stage and found)

    def shows(path, title, text):
        page.goto(path)
        expect(section(page, title)).to_contain_text(text)
        page.goto("about:blank")

    def told(count):
        eventually(lambda: len(receivers.taken(hook)) >= count)
        return [message["type"] for message in receivers.taken(hook)]

    sensor = scaled_out.sensor
    traffic = Traffic(scaled_out.bed, sensor)
    certain = traffic.ping()
    traffic.balance()

    elasticsearch.kill()
    try:
        certain |= traffic.ping()
        assert "Cannot reach Elasticsearch" in fails("store")["summary"]
        eventually(lambda: stages(sensor.api)["indexer"]["backlog"] >= 200)
        assert told(1) == ["failure"]
        assert client.health().failing == "store"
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
    shows("/performance", "Bottleneck", re.compile(r"indexer.*\d messages|\d messages.*indexer"))
    assert totals(sensor.api)["events"]["lost"] == 0
    scaled_out.pipeline.start_indexer()
    eventually(lambda: traffic.alerted().keys() >= certain)
    assert told(2) == ["failure", "recovery"]

    kill_engine(sensor, traffic)
    certain |= traffic.ping()
    scaled_out.server.stop(signal.SIGKILL)
    certain |= traffic.ping()
    scaled_out.start_server()
    eventually(lambda: traffic.alerted().keys() >= certain)

    sensor.stop(signal.SIGKILL)
    assert "edge is silent" in fails("sensor")["summary"]
    assert [each.state for each in client.sensors()] == ["silent"]
    shows("/", "Sensors", "Silent")
    traffic.ping()
    sensor.start().wait_for("running")
    certain |= traffic.ping()

    packets = assert_nothing_is_missed(traffic, sensor, certain, eventually)
    assert packets["dropped_by"]["offline"] >= 200
    warning = f"dropped {packets['dropped']:,} packets"
    assert warning in " ".join(client.losses().warnings)
    page.goto("/search")
    expect(page.get_by_text(warning)).to_contain_text("This period is incomplete.")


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
