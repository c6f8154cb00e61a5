"""A rule is changed and rolled back while traffic runs, on each store."""

from contextlib import closing
from itertools import groupby

import pytest

from linsang.sample.network import Network

from .appliance import Standalone
from .bed import frames_of
from .traffic import RULE, Traffic


@pytest.fixture
def sensor(bed, often, store_flags):
    with closing(Standalone(bed, *often, *store_flags)) as sensor:
        sensor.wait_for("running")
        yield sensor


@pytest.fixture
def server(sensor):
    return sensor.server


def test_no_packet_is_lost_no_flow_is_reset_and_alerts_name_their_revision(client, sensor, bed):
    def alerts_come_from(ruleset):
        assert sensor.wait_for_ruleset() == ruleset
        sensor.wait_for_events(f"sid:1 linsang.ruleset:{ruleset}", 1)

    network = Network(0, "10.0.0.53", {})
    network.fetch(0, "10.0.0.5", "192.0.2.10/across")
    visit = list(frames_of(network.capture.to_pcap()))
    traffic = Traffic(bed, sensor)
    first = sensor.wait_for_ruleset()
    traffic.send(visit[:4])
    with traffic.running(others=200):
        alerts_come_from(first)
        client.add_rules(RULE.replace("sid:1;", "sid:1; rev:2;"))
        alerts_come_from(first + 1)
        client.roll_back(first)
        alerts_come_from(first + 2)
    traffic.send(visit[4:])

    packets, _ = traffic.balance()
    assert packets["dropped"] == 0
    alerts = sensor.wait_for_events("sid:1", traffic.pings)
    assert len(alerts) == traffic.pings
    named = ((int(alert["linsang"]["ruleset"]), alert["alert"]["rev"]) for alert in alerts)
    assert [key for key, _ in groupby(named)] == [(first, 0), (first + 1, 2), (first + 2, 0)]
    [http] = sensor.wait_for_events("event_type:http", 1)
    assert (http["http"]["url"], http["http"]["status"]) == ("/across", 200)
    assert sensor.report()["restarts"] == 0
