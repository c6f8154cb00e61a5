import struct
from ipaddress import IPv4Address, ip_network

import pytest

from linsang.sample import sample_capture

RESERVED = ["10.0.0.0/8", "192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24"]


@pytest.fixture(scope="module")
def packets():
    """The time and the IP packet of each frame."""
    data, offset, found = sample_capture(), 24, []
    while offset < len(data):
        seconds, microseconds, length, _ = struct.unpack_from("<IIII", data, offset)
        found.append((seconds + microseconds / 1e6, data[offset + 30 : offset + 16 + length]))
        offset += 16 + length
    return found


def verifies(data):
    """As RFC 1071 has a receiver check it."""
    total = sum(word for (word,) in struct.iter_unpack("!H", data + bytes(len(data) % 2)))
    while total > 0xFFFF:
        total = (total & 0xFFFF) + (total >> 16)
    return total == 0xFFFF


def test_every_checksum_is_right(packets):
    assert {packet[9] for _, packet in packets} == {1, 6, 17}
    for _, packet in packets:
        protocol, payload = packet[9], packet[20:]
        pseudo = packet[12:20] + struct.pack("!HH", protocol, len(payload))
        assert verifies(packet[:20])
        assert verifies(payload if protocol == 1 else pseudo + payload)


def test_no_address_is_a_real_one(packets):
    seen = {IPv4Address(packet[at : at + 4]) for _, packet in packets for at in (12, 16)}
    assert [a for a in seen if not any(a in ip_network(network) for network in RESERVED)] == []


def test_it_covers_an_hour_in_order(packets):
    moments = [moment for moment, _ in packets]
    assert moments == sorted(moments)
    assert moments[-1] - moments[0] == pytest.approx(3600, abs=120)


def test_it_is_the_same_every_time():
    assert sample_capture() == sample_capture()
