"""The engine as a live sensor, on real packet sockets."""

import json
import os
import pwd
import signal
import subprocess
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from linsang.sample import sample_capture
from linsang.sample.packets import Capture, Endpoint, Flags
from linsang.settings import Settings

from .bed import frames_of, json_lines

CLIENT, SERVER = Endpoint("10.0.0.1", 4000), Endpoint("192.0.2.1", 80)


def rule(sid, options, protocol="udp"):
    return f"alert {protocol} any any -> any any ({options} sid:{sid};)\n"


PING = rule(1, 'content:"ping";')


def datagrams(count, payload=b"ping", port=9):
    capture = Capture()
    for number in range(count):
        source = CLIENT._replace(port=1024 + number % 500)
        capture.udp(number, source, SERVER._replace(port=port), payload)
    return list(frames_of(capture.to_pcap()))


def settings(**values):
    pairs = {"interface": "default", **values}.items()
    return [word for key, value in pairs for word in ("--set", f"af-packet.0.{key}={value}")]


def test_live_traffic_gives_the_records_of_the_same_packets_in_a_file(bed):
    rules = rule(1, 'http.header; content:"${jndi:";', "http") + rule(2, 'content:"root:";', "tcp")
    frames = list(frames_of(sample_capture()))
    per_thread = ["--set", "outputs.0.eve-log.types.7.stats.threads=yes"]
    sensor = bed.sensor(rules, "-i", "rx0", *settings(threads=3), *per_thread)
    bed.send(frames)
    stats = sensor.stop()

    (bed.folder / "sample.pcap").write_bytes(sample_capture())
    from_file = ["-r", "sample.pcap", "-S", "rules", "--cache-dir", "cache"]
    subprocess.run([Settings.engine.absolute(), *from_file], cwd=bed.folder, check=True)

    def digest(path):
        kinds = {"alert", "http", "dns", "tls"}
        events = [event for event in json_lines(path) if event["event_type"] in kinds]
        return Counter((e["event_type"], e["src_ip"], e["src_port"], e["dest_ip"]) for e in events)

    assert digest(sensor.logs / "eve.json") == digest(bed.folder / "eve.json")
    assert set(sensor.sids()) == {1, 2}
    assert stats["capture"] == {"kernel_packets": len(frames), "kernel_drops": 0}
    shares = [thread["decoder"]["pkts"] for thread in stats["threads"].values()]
    assert (len(shares), sum(shares)) == (3, len(frames))
    assert min(shares) > 0


def test_packets_that_the_interface_drops_are_counted_apart(bed):
    bed.run("ip", "link", "set", "rx0", "mtu", "500")
    sensor = bed.sensor(PING, "-i", "rx0")
    for frame in datagrams(30, b"ping" * 200):
        # The sender of a frame that is too long for the other end may hear of it.
        with suppress(OSError):
            bed.send([frame])
    bed.send(datagrams(20))
    stats = sensor.stop()
    assert (stats["linsang"]["interface_drops"], stats["decoder"]["pkts"]) == (30, 20)
    assert {alert["in_iface"] for alert in sensor.events("alert")} == {"rx0"}


def test_every_packet_sent_to_an_overloaded_sensor_is_analysed_or_counted_as_dropped(bed):
    table = ["--set", "outputs.1.stats.enabled=yes"]
    sensor = bed.sensor(PING, "-i", "rx0", *settings(threads=1, ring_size=1), *table)
    sensor.process.send_signal(signal.SIGSTOP)
    bed.send(datagrams(5000, b"ping" * 300))
    sensor.process.send_signal(signal.SIGCONT)
    stats = sensor.stop(signal.SIGINT)
    analysed, dropped = stats["decoder"]["pkts"], stats["capture"]["kernel_drops"]
    assert min(analysed, dropped) > 0
    assert analysed + dropped == stats["capture"]["kernel_packets"] == 5000
    assert len(sensor.sids()) == analysed
    assert str(dropped) in sensor.told("warning", code="kernel_drops")[0]["message"]
    rows = [line.split("|") for line in (sensor.logs / "stats.log").read_text().splitlines()]
    assert [int(row[2]) for row in rows if "capture.kernel_drops" in row[0]][-1] == dropped


def test_a_reload_under_load_loses_no_packet_and_keeps_flows_bits_and_thresholds(bed):
    kept = rule(2, 'http.uri; content:"/first"; flowbits:set,seen; noalert;', "http")
    kept += rule(3, 'content:"ping"; threshold:type limit,track by_rule,count 1,seconds 999;')
    capture, numbers = Capture(), {CLIENT: 100, SERVER: 900}

    def segment(source, flags, payload=b""):
        target = SERVER if source == CLIENT else CLIENT
        order = sum(numbers.values()) + (not payload and flags == Flags.ACK) / 2
        capture.tcp(order, source, target, flags, (numbers[source], numbers[target]), payload)
        numbers[source] += len(payload) + bool(flags & Flags.SYN)

    segment(CLIENT, Flags.SYN)
    segment(SERVER, Flags.SYN | Flags.ACK)
    for path in (b"/first", b"/second"):
        segment(CLIENT, Flags.ACK, b"GET " + path + b" HTTP/1.0\r\n\r\n")
        segment(SERVER, Flags.ACK, b"HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n")
        segment(CLIENT, Flags.ACK)
    conversation = list(frames_of(capture.to_pcap()))

    sensor = bed.sensor(kept, "-i", "rx0", *settings(threads=2))
    bed.send(conversation[:5] + datagrams(1))
    sensor.wait_for_packets(6)
    # The new rule names another bit first, and so would take the old one's number.
    added = rule(1, 'flowbits:isnotset,x; flowbits:isset,seen; content:"/second";', "tcp")
    sensor.rules.write_text(added + kept)
    burst, sent, done = datagrams(20), [], threading.Event()

    def flood():
        while not done.wait(0.001):
            bed.send(burst)
            sent.append(len(burst))

    flooder = threading.Thread(target=flood)
    flooder.start()
    sensor.process.send_signal(signal.SIGUSR2)
    try:
        sensor.wait_for("reloaded")
    finally:
        done.set()
        flooder.join()
    bed.send(conversation[5:] + burst)
    stats = sensor.stop()
    assert sensor.sids() == [3, 1]
    assert stats["decoder"]["pkts"] == len(conversation) + 1 + sum(sent) + len(burst)
    assert [flow["proto"] for flow in sensor.events("flow")].count("TCP") == 1


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_text("<html>404</html>")])
def test_a_bad_rule_set_leaves_the_old_one_running(bed, spoil):
    sensor = bed.sensor(PING, "-i", "rx0")
    spoil(sensor.rules)
    assert sensor.command("reload-rules")["return"] == "NOK"
    bed.send(datagrams(1))
    bed.eventually(lambda: sensor.sids() == [1])
    sensor.rules.write_text(rule(2, 'content:"ping";') + "nonsense\n")
    assert sensor.command("ruleset-reload-rules") == {"return": "OK", "message": "done"}
    assert sensor.command("ruleset-stats")["message"][0]["rules_failed"] == 1
    bed.send(datagrams(1))
    sensor.stop()
    assert sensor.sids() == [1, 2]


def test_the_control_socket_answers_every_command_that_it_lists(bed):
    bed.add_pair(1)
    listed = ["--set", "af-packet.0.interface=rx0", "--set", "af-packet.1.interface=rx1"]
    (bed.folder / "none.json").write_text('{"format": 1, "suppressions": []}')
    listed += ["--set", f"linsang.suppressions={bed.folder / 'none.json'}"]
    sensor = bed.sensor(PING, "--af-packet", *listed)
    bed.send(datagrams(2))
    bed.send(datagrams(3), "tx1")
    sensor.wait_for_packets(5)
    assert sensor.command("iface-list")["message"]["ifaces"] == ["rx0", "rx1"]
    assert sensor.command("iface-stat", iface="rx1")["message"]["pkts"] == 3
    assert sensor.command("conf-get", variable="af-packet.1.interface")["message"] == "rx1"
    assert sensor.command("fly")["return"] == sensor.command("iface-stat")["return"] == "NOK"
    names = sensor.command("command-list")["message"]["commands"]
    for name in sorted(names, key=lambda name: name == "shutdown"):
        assert sensor.command(name, iface="rx0", variable="defrag.memcap")["return"] == "OK"
    assert sensor.process.wait(60) == 0
    assert not (bed.folder / "socket").exists()


def test_vlan_tags_are_put_back_and_a_filter_keeps_other_packets_out(bed):
    sensor = bed.sensor(PING, "--af-packet=rx0", "not", "port", "7")
    (frame,) = datagrams(1)
    tagged = frame[:12] + bytes.fromhex("88a80005 81000006") + frame[12:]
    bed.send([tagged, *datagrams(4, port=7)])
    assert sensor.stop()["capture"]["kernel_packets"] == 1
    assert sensor.events("alert")[0]["vlan"] == [5, 6]


def test_a_packet_on_loopback_is_seen_once(bed):
    bed.run("ip", "link", "set", "lo", "up")
    sensor = bed.sensor(PING, "-i", "lo")
    bed.send(datagrams(1), "lo")
    assert sensor.stop()["decoder"]["pkts"] == 1


def test_capture_outlives_an_interface_that_goes_down_but_not_one_that_is_deleted(bed):
    sensor = bed.sensor(PING, "-i", "rx0", *settings(threads=2))
    bed.run("ip", "link", "set", "rx0", "down")
    sensor.wait_for("warning", code="interface_down")
    bed.run("ip", "link", "set", "rx0", "up")

    def alerts_again():
        try:
            bed.send(datagrams(1))
        except OSError:  # The link takes a moment to come back.
            return False
        return sensor.sids()

    bed.eventually(alerts_again)
    bed.run("ip", "link", "delete", "tx0")
    assert sensor.process.wait(60) == 1
    assert "rx0 was deleted" in sensor.told("error")[0]["message"]
    assert sensor.events("flow")


def test_an_idle_sensor_times_flows_out_and_reopens_its_log(bed):
    sensor = bed.sensor(PING, "-i", "rx0", "--set", "flow-timeouts.udp.new=1")
    bed.send(datagrams(1))
    bed.eventually(lambda: sensor.events("flow"))
    assert sensor.events("flow")[0]["flow"]["reason"] == "timeout"
    (sensor.logs / "eve.json").rename(sensor.logs / "eve.json.1")
    sensor.process.send_signal(signal.SIGHUP)
    bed.eventually((sensor.logs / "eve.json").exists)
    bed.send(datagrams(1))
    bed.eventually(lambda: sensor.sids() == [1])


def test_a_full_disk_costs_records_that_are_counted_and_leaves_none_torn(bed):
    (bed.folder / "logs").mkdir()
    bed.run("mount", "-t", "tmpfs", "-o", "size=200k", "tmpfs", bed.folder / "logs")
    sensor = bed.sensor(PING, "-i", "rx0", "--set", "stats.enabled=no", *settings(threads=1))
    bed.send(datagrams(3000))
    sensor.wait_for("warning", code="output_failed").wait_for_packets(3000)
    counts = sensor.counters()["linsang"]
    log = Path(f"/proc/{sensor.process.pid}/root{sensor.logs}/eve.json")
    assert log.read_bytes().endswith(b"}\n")
    assert counts["events_lost"] > 0
    assert len(json_lines(log)) + counts["events_lost"] == counts["events_made"] == 3000


def test_workers_are_pinned_and_run_without_privileges(bed):
    nobody, core = pwd.getpwnam("nobody"), max(os.sched_getaffinity(0))
    os.chown(bed.folder, nobody.pw_uid, nobody.pw_gid)
    pinning = ["--set", "threading.set-cpu-affinity=yes"]
    pinning += ["--set", f"threading.cpu-affinity.worker-cpu-set.cpu={core}"]
    sensor = bed.sensor(PING, "-i", "rx0", "--user", "nobody", *pinning, *settings(threads=1))
    bed.send(datagrams(1))
    bed.eventually(lambda: sensor.sids() == [1])
    statuses = Path(f"/proc/{sensor.process.pid}/task").glob("*/status")
    worker = next(text for path in statuses if "W#01-rx0" in (text := path.read_text()))
    status = dict(line.split(":\t") for line in worker.splitlines())
    assert set(status["Uid"].split()) == {str(nobody.pw_uid)}
    assert (int(status["CapPrm"], 16), status["Cpus_allowed_list"]) == (0, str(core))


def test_an_offload_that_merges_packets_is_warned_about(bed):
    bed.run("ethtool", "-K", "rx0", "gro", "on")
    (warning,) = bed.sensor(PING, "-i", "rx0").told("warning", code="offloads")
    assert "ethtool -K rx0 gro off" in warning["message"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-i", "eth9"], "No such device"),
        (["-i", "rx0", "port", "purple"], "port purple"),
        (["-i", "rx0", "--user", "no-such-user"], 'no user "no-such-user"'),
        (["--af-packet"], "no interface is named"),
    ],
)
def test_a_sensor_that_cannot_start_says_why(bed, arguments, words):
    sensor = bed.sensor(PING, *arguments, wait=False)
    assert sensor.process.wait(60) == 1
    assert words in sensor.told("error")[0]["message"]


def test_suppressions_change_while_rules_are_loading_and_a_bad_list_changes_nothing(bed):
    def reload(*suppressions):
        listed.write_text(json.dumps({"format": 1, "suppressions": suppressions}))
        return sensor.command("reload-suppressions")["return"]

    listed = bed.folder / "suppressions.json"
    listed.write_text('{"format": 1, "suppressions": []}')
    sensor = bed.sensor(PING, "-i", "rx0", "--set", f"linsang.suppressions={listed}")
    # The reload lasts for as long as this pipe is open.
    sensor.rules.unlink()
    os.mkfifo(sensor.rules)
    sensor.process.send_signal(signal.SIGUSR2)
    with sensor.rules.open("w") as rules:
        assert reload({"id": 1, "expires": 1}, {"id": 2, "sid": 1}) == "OK"
        assert reload({"id": 3, "source": ["nowhere"]}) == "NOK"
        rules.write(PING)
    sensor.wait_for("reloaded")
    bed.send(datagrams(3))
    sensor.wait_for_packets(3)
    assert sensor.command("rule-stats")["message"]["suppressions"]["hits"] == {"1": 0, "2": 3}
    sensor.stop()
    assert sensor.sids() == []
