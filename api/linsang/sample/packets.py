"""A small packet builder: TCP, UDP and ICMP over IPv4 and Ethernet, written as pcap."""

import struct
from dataclasses import dataclass
from enum import IntFlag
from ipaddress import IPv4Address
from typing import NamedTuple

_ICMP, _TCP, _UDP = 1, 6, 17
_SEGMENT_SIZE = 1460


class Endpoint(NamedTuple):
    address: str
    port: int


class Flags(IntFlag):
    FIN = 1
    SYN = 2
    RST = 4
    PSH = 8
    ACK = 16


def checksum(data: bytes) -> int:
    """The Internet checksum (RFC 1071): the complement of the sum of 16-bit words, modulo 65535."""
    return -int.from_bytes(data + bytes(len(data) % 2)) % 0xFFFF


class Capture:
    """Frames with their times in seconds since 1970, added in any order."""

    def __init__(self) -> None:
        self._frames: list[tuple[int, bytes]] = []

    def udp(self, time: float, source: Endpoint, target: Endpoint, payload: bytes) -> None:
        header = struct.pack("!HHH", source.port, target.port, 8 + len(payload))
        # Zero would mean that there is no checksum (RFC 768).
        total = _transport_checksum(source, target, _UDP, header + bytes(2) + payload) or 0xFFFF
        self._ip(time, source.address, target.address, _UDP, header + total.to_bytes(2) + payload)

    def tcp(
        self,
        time: float,
        source: Endpoint,
        target: Endpoint,
        flags: Flags,
        numbers: tuple[int, int],
        payload: bytes = b"",
    ) -> None:
        """`numbers` are the sequence and acknowledgement numbers."""
        header = struct.pack("!HHIIBBH", source.port, target.port, *numbers, 5 << 4, flags, 64240)
        total = _transport_checksum(source, target, _TCP, header + bytes(4) + payload)
        segment = header + total.to_bytes(2) + bytes(2) + payload
        self._ip(time, source.address, target.address, _TCP, segment)

    def ping(self, time: float, source: str, target: str, sequence: int, payload: bytes) -> None:
        """An echo request and its reply."""
        body = struct.pack("!HH", 1, sequence) + payload
        for kind, delay, sender, receiver in ((8, 0, source, target), (0, 0.02, target, source)):
            total = checksum(bytes([kind, 0]) + body)
            message = struct.pack("!BBH", kind, 0, total) + body
            self._ip(time + delay, sender, receiver, _ICMP, message)

    def to_pcap(self) -> bytes:
        parts = [struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1)]
        for microseconds, frame in sorted(self._frames, key=lambda timed: timed[0]):
            parts += [struct.pack("<IIII", *divmod(microseconds, 10**6), *[len(frame)] * 2), frame]
        return b"".join(parts)

    def _ip(self, time: float, source: str, target: str, protocol: int, payload: bytes) -> None:
        sender, receiver = IPv4Address(source).packed, IPv4Address(target).packed
        identification = len(self._frames) & 0xFFFF
        start = struct.pack(
            "!BBHHHBB", 0x45, 0, 20 + len(payload), identification, 0x4000, 64, protocol
        )
        header = start + checksum(start + sender + receiver).to_bytes(2) + sender + receiver
        # Locally administered MAC addresses, made from the IP addresses.
        ethernet = b"\2\0" + receiver + b"\2\0" + sender + b"\x08\0"
        self._frames.append((round(time * 10**6), ethernet + header + payload))


def _transport_checksum(source: Endpoint, target: Endpoint, protocol: int, data: bytes) -> int:
    addresses = IPv4Address(source.address).packed + IPv4Address(target.address).packed
    return checksum(addresses + struct.pack("!HH", protocol, len(data)) + data)


@dataclass
class _Side:
    endpoint: Endpoint
    sequence: int


class Connection:
    """A TCP connection that keeps its own time and sequence numbers."""

    def __init__(
        self, capture: Capture, time: float, client: Endpoint, server: Endpoint, delay: float
    ) -> None:
        """Sends the SYN. `delay` is the time that a packet takes one way."""
        self._capture = capture
        self._delay = delay
        self.time = time
        self._client = _Side(client, client.port * 40_503)
        self._server = _Side(server, client.port * 26_171)
        self._send(self._client, Flags.SYN)

    def accept(self) -> "Connection":
        self._send(self._server, Flags.SYN | Flags.ACK)
        self._send(self._client, Flags.ACK)
        return self

    def refuse(self) -> None:
        self._send(self._server, Flags.RST | Flags.ACK)

    def request(self, data: bytes) -> None:
        self._stream(self._client, self._server, data)

    def respond(self, data: bytes) -> None:
        self._stream(self._server, self._client, data)

    def close(self) -> None:
        self._send(self._client, Flags.FIN | Flags.ACK)
        self._send(self._server, Flags.FIN | Flags.ACK)
        self._send(self._client, Flags.ACK)

    def _stream(self, sender: _Side, receiver: _Side, data: bytes) -> None:
        for start in range(0, len(data), _SEGMENT_SIZE):
            self._send(sender, Flags.PSH | Flags.ACK, data[start : start + _SEGMENT_SIZE])
            self._send(receiver, Flags.ACK)

    def _send(self, sender: _Side, flags: Flags, payload: bytes = b"") -> None:
        receiver = self._server if sender is self._client else self._client
        acknowledged = receiver.sequence if Flags.ACK in flags else 0
        numbers = sender.sequence % 2**32, acknowledged % 2**32
        self._capture.tcp(self.time, sender.endpoint, receiver.endpoint, flags, numbers, payload)
        sender.sequence += len(payload) + bool(flags & (Flags.SYN | Flags.FIN))
        self.time += self._delay
