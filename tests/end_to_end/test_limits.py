"""Far past a limit comes a refusal or a counted event, within caps on memory and time.

Past its caps the server would be refused memory or killed, and an engine's job would fail.
"""

import gzip
import io
import json
import struct
import zipfile
from contextlib import closing

import pytest

from linsang.sample.network import Network
from linsang.sample.packets import Capture

from ..conftest import Appliance

SERVER_CAPS = ["prlimit", f"--data={2 << 30}", "--cpu=120"]
ENGINE_CAPS = ["--engine-memory-limit", 256, "--engine-time-limit", 60]
MIB = 1 << 20
PCAP_HEADER = Capture().to_pcap()
GET = b"GET / HTTP/1.1\r\nHost: a\r\n\r\n"
RULES = r"""
alert http any any -> any any (msg:"Body"; file.data; content:"needle"; sid:1;)
alert tcp any any -> any 7 (msg:"Backtracking"; content:"aaa"; pcre:"/^(a|aa)+$/"; sid:2;)
"""


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with closing(Appliance(tmp_path_factory.mktemp("capped"), SERVER_CAPS)) as appliance:
        appliance.start("--max-upload", 16, *ENGINE_CAPS)
        api = appliance.client()
        api.post("/rules", json={"text": RULES}).raise_for_status()
        yield api


def exchange(port, *turns):
    """A capture of one connection, where the client speaks first."""
    network = Network(1_700_000_000, "10.0.0.53", {})
    connection = network.connect(0, "10.0.0.5", "192.0.2.1", port).accept()
    for number, data in enumerate(turns):
        (connection.respond if number % 2 else connection.request)(data)
    connection.close()
    return network.capture.to_pcap()


def zeros(mebibytes):
    """As gzip."""
    return gzip.compress(bytes(MIB)) * mebibytes


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, data in enumerate(members):
            archive.writestr(str(number), data)
    return file.getvalue()


def nested_archives():
    data = PCAP_HEADER
    for _ in range(100):
        data = zipped([data])
    return data


def swelling_body():
    body = gzip.compress(zeros(10_000))
    head = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip, gzip\r\nContent-Length: %d\r\n\r\n"
    return exchange(80, GET, head % len(body) + body)


def nested_tunnels():
    """IP in IP, as deep as a packet can be."""
    packet = b""
    while len(packet) < 65_000:
        header = struct.pack("!BxH4xBB2x", 0x45, 20 + len(packet), 64, 4)
        packet = header + bytes([10, 0, 0, 5, 192, 0, 2, 1]) + packet
    frame = bytes(12) + b"\x08\0" + packet
    return PCAP_HEADER + (struct.pack("<4I", 1, 0, len(frame), len(frame)) + frame) * 100


def nested_mail():
    part = "Content-Type: multipart/mixed; boundary={0}x\r\n\r\n--{0}x\r\n"
    mail = "".join(map(part.format, range(10_000))).encode() + b"\r\n.\r\n"
    commands = [b"EHLO a\r\n", b"MAIL FROM:<a@a>\r\n", b"RCPT TO:<b@b>\r\n"]
    opening = [b"", b"220 a\r\n", *(turn for it in commands for turn in (it, b"250 OK\r\n"))]
    return exchange(25, *opening, b"DATA\r\n", b"354 Go\r\n", mail, b"250 OK\r\n")


def test_an_upload_that_is_too_large_is_refused(api):
    refused = api.post("/investigations", files={"file": PCAP_HEADER + bytes(17 * MIB)})
    assert refused.status_code == 413
    assert f"{16 * MIB:,}" in refused.json()["detail"]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: zipped([PCAP_HEADER + bytes(200 * MIB)]), "--max-upload"),
        (lambda: gzip.compress(b'{"event_type":"dns"}\n' * 50) + zeros(10_000), "--max-upload"),
        (lambda: zipped([PCAP_HEADER] * 50_000), "10,000"),
        (nested_archives, "more than 4 times over"),
    ],
    ids=["archive", "log", "members", "layers"],
)
def test_an_upload_that_unpacks_too_far_fails_and_says_why(api, investigate, make, words):
    failed = investigate(api, make())
    assert failed["state"] == "failed"
    assert words in failed["error"]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (nested_tunnels, "100 packets are wrapped too deeply"),
        (lambda: exchange(80, GET * 30_000), "open transactions in a flow"),
        (lambda: exchange(7, *[b"a" * 1000 + b"b"] * 200), "too much work"),
    ],
    ids=["tunnels", "transactions", "pcre"],
)
def test_traffic_past_a_limit_is_counted_in_a_warning(api, investigate, make, words):
    done = investigate(api, make())
    assert (done["state"], done["error"]) == ("done", None)
    assert words in json.dumps(done["warnings"])


@pytest.mark.parametrize(
    ("make", "anomaly"),
    [(swelling_body, "COMPRESSION_BOMB"), (nested_mail, "MIME_MALFORMED_MSG")],
    ids=["decompression", "mime"],
)
def test_a_message_past_a_limit_raises_an_anomaly(api, investigate, make, anomaly):
    done = investigate(api, make())
    assert (done["state"], done["error"]) == ("done", None)
    query = {"investigation": done["id"], "q": "event_type:anomaly"}
    found = api.get("/events", params=query).json()["items"]
    assert anomaly in {event["anomaly"]["event"] for event in found}


def test_a_request_past_a_limit_is_told_the_limit(api):
    for params, words in (
        ({"q": "(a OR " * 2000 + "b" + ")" * 2000}, "nested at most 32"),
        ({"q": "NOT " * 4000 + "a"}, "nested at most 32"),
        ({"q": "a" * 20_001}, "20,000 characters"),
        ({"q": "a " * 5000}, "5,000 tests"),
        ({"limit": 10_001}, "10000"),
    ):
        refused = api.get("/events", params=params)
        assert (refused.is_client_error, words in refused.json()["detail"]) == (True, True)
    headers = {"Content-Type": "application/json"}
    refused = api.post("/rules", content="[" * 100_000, headers=headers)
    assert (refused.is_client_error, "nested too deeply" in refused.text) == (True, True)
    comments = json.dumps({"text": "# A comment\n" * 10_000})
    assert api.post("/rules/validate", content=comments, headers=headers).status_code == 200
