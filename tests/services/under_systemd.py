"""The wheel's units, set up as the manual says and run by a real systemd: `make test-systemd`."""

import re
import shlex
from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest

from ..packages.installed import CHECKOUT, install_wheel
from .appliance import Watched, evidence
from .bed import as_replayed, frames_of
from .machine import Machine

ALERTS = "event_type:alert"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    # The units hide home folders, and with them any Python but the system's.
    return install_wheel(tmp_path_factory.mktemp("installed"), "/usr/bin/python3")


@pytest.fixture
def machine(bed, prefix):
    with closing(Machine(bed, prefix)) as machine:
        yield machine.wait()


def steps_of_the_manual():
    """Those that install and start the server, and those that make a token and let it capture."""
    section = (CHECKOUT / "docs/installing.md").read_text().partition("## systemd")[2]
    section = re.sub(r"sudo -u (\w+)", r"runuser -u \1 --", section).replace("sudo ", "")
    first, capture = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)[:2]
    start, _, token = first.partition("\n\n")
    return start, f"{start.splitlines()[0]}\n{token}{capture}"


def configure(machine, command, **variables):
    lines = "".join(f"LINSANG_{name.upper()}={value}\n" for name, value in variables.items())
    machine.run(f"printf %s {shlex.quote(lines)} >> /etc/linsang/{command}.env")


def serve(machine, bed, **variables):
    """Follows the manual, and returns a client of the server."""
    start, capture = steps_of_the_manual()
    machine.run(start)
    bed.eventually(lambda: "/setup#secret=" in machine.run("journalctl -u linsang-serve"))
    port = bed.let_in()
    configure(machine, "serve", port=port, **variables)
    token = machine.run(capture).strip()
    api = httpx.Client(
        base_url=f"http://127.0.0.1:{port}/api/v1",
        headers={"Authorization": f"Bearer {token}"},
        trust_env=False,
        timeout=120,
        limits=httpx.Limits(max_keepalive_connections=0),
    )
    bed.eventually(lambda: machine.run("journalctl -u linsang-serve").count("is serving on") == 2)
    return api


def assert_live_alerts_are_an_uploads(bed, api, name, sample, investigate):
    upload = {"investigation": investigate(api, as_replayed(sample))["id"], "q": ALERTS}
    expected = api.get("/events", params=upload).json()["items"]
    assert len(expected) > 50
    sensor = Watched(SimpleNamespace(client=lambda: api), name, None, bed.eventually)
    sensor.wait_for("running")
    bed.send(frames_of(sample))
    alerts = sensor.wait_for_events(ALERTS, len(expected))
    assert evidence(alerts) == evidence(expected)
    packets = api.get(f"/sensors/{name}/flows/{alerts[0]['flow_id']}/packets").raise_for_status()
    assert set() < set(frames_of(packets.content)) < set(frames_of(sample))
    return sensor


def assert_they_stop_cleanly(machine, *commands):
    for unit in (f"linsang-{command}" for command in commands):
        outcome = machine.run(f"systemctl stop {unit}; systemctl show -P Result {unit}")
        assert (unit, outcome) == (unit, "success\n")
    assert "Traceback" not in machine.run("journalctl")


def test_the_server_captures_and_comes_back_after_a_kill(machine, bed, sample, investigate):
    with serve(machine, bed, interface="rx0", packet_store_size=64) as api:
        sensor = assert_live_alerts_are_an_uploads(bed, api, "local", sample, investigate)
        stored = len(sensor.events(ALERTS))
        machine.run("systemctl kill --kill-whom=main --signal=KILL linsang-serve")
        bed.eventually(lambda: machine.run("journalctl").count("is serving on") == 3)
        sensor.wait_for("running")
        assert len(sensor.events(ALERTS)) == stored
    assert_they_stop_cleanly(machine, "serve")


def test_a_sensor_an_indexer_and_a_server_work_together(
    machine, bed, kafka, elasticsearch, sample, investigate
):
    for address in (kafka.address, elasticsearch.url):
        bed.let_out(int(address.rpartition(":")[2]))
    services = {"kafka": kafka.address, "elasticsearch": elasticsearch.url}
    with serve(machine, bed, **services) as api:
        token = api.post("/enrolment-tokens").json()["token"]
        own = {"interface": "rx0", "sensor_name": "edge", "packet_store_size": 64}
        server = {"server_url": f"http://127.0.0.1:{api.base_url.port}", "enrolment_token": token}
        configure(machine, "sensor", kafka=kafka.address, **server, **own)
        configure(machine, "index", **services)
        machine.run("systemctl enable --now linsang-index linsang-sensor")
        assert_live_alerts_are_an_uploads(bed, api, "edge", sample, investigate)
    assert_they_stop_cleanly(machine, "sensor", "index", "serve")
