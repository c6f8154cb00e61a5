"""A morning's queue, raised by a live sensor: 19 alerts in 20 are from one scanner."""

from linsang.sample.packets import Capture, Endpoint

from .bed import frames_of

SCANNER, NEIGHBOUR, INFECTED, TARGET = "203.0.113.9", "198.51.100.1", "10.0.0.7", "10.0.0.80"
SCAN, TROJAN, DECODER = 2001, 2002, 2200900
RULES = f"""
alert udp any any -> any 9 (msg:"Port scan"; content:"probe"; priority:3; sid:{SCAN};)
alert udp any any -> any 9 (msg:"Trojan check-in"; content:"beacon"; priority:1; sid:{TROJAN};)
alert pkthdr any any -> any any (msg:"Bad header"; decode-event:ipv4.hlen_too_small; sid:{DECODER};)
"""
# Few enough for the rings to hold, however slow the engine is.
_AT_ONCE = 2000


def datagrams(source, count, payload=b"a probe of yours"):
    capture = Capture()
    capture.udp(0, Endpoint(source, 4000), Endpoint(TARGET, 9), payload)
    return list(frames_of(capture.to_pcap())) * count


def raise_queue(bed, sensor, alerts):
    """In 6 groups, of which the trojan's is the latest. There is one bad IP header too."""
    sensor.api.post("/rules", json={"text": RULES}).raise_for_status()
    sensor.wait_for_ruleset()
    [whole] = datagrams(NEIGHBOUR, 1)
    frames = [whole[:14] + b"\x42" + whole[15:], *datagrams(SCANNER, alerts * 95 // 100)]
    for number in range(1, 5):
        frames += datagrams(f"198.51.100.{number}", alerts // 100)
    for start in range(0, len(frames), _AT_ONCE):
        bed.send(frames[start : start + _AT_ONCE])
        _wait_for_alerts(bed, sensor, min(start + _AT_ONCE, len(frames)) - 1)
    bed.send(datagrams(INFECTED, alerts // 100, b"a beacon home"))
    _wait_for_alerts(bed, sensor, alerts)


def _wait_for_alerts(bed, sensor, count):
    asked = {"q": f"event_type:alert sid:[{SCAN} TO {TROJAN}]", "limit": 0}
    bed.eventually(lambda: sensor.api.get("/events", params=asked).json()["total"] >= count)
