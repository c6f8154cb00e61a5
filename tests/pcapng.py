"""Captures in the form that people send them in."""

import struct


def records_of(pcap):
    """Each frame, after its time in microseconds."""
    at = 24
    while at < len(pcap):
        seconds, microseconds, length, _ = struct.unpack_from("<IIII", pcap, at)
        yield seconds * 10**6 + microseconds, pcap[at + 16 : at + 16 + length]
        at += 16 + length


def _block(kind, body):
    body += bytes(-len(body) % 4)
    return struct.pack("<II", kind, len(body) + 12) + body + struct.pack("<I", len(body) + 12)


def as_a_host_would_save_it(records):
    """The blocks of a pcapng that ends in the middle of one more packet.

    It has an Ethernet and a raw interface, and TCP checksums are left to the network card.
    """
    yield _block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))
    yield from (_block(1, struct.pack("<HHI", link, 0, 0)) for link in (1, 101))
    for time, frame in records:
        is_tcp = frame[23] == 6
        frame = frame[14:50] + b"\0\1" + frame[52:] if is_tcp else frame
        head = struct.pack("<5I", is_tcp, *divmod(time, 1 << 32), len(frame), len(frame))
        yield (last := _block(6, head + frame))
    yield last[:-20]
