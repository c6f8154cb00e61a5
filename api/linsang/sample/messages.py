"""The application messages that the sample's hosts exchange: DNS, HTTP and TLS."""

import struct
from collections.abc import Mapping
from http import HTTPStatus
from ipaddress import IPv4Address

DNS_A, DNS_TXT = 1, 16
TLS_1_0, TLS_1_2 = 0x0301, 0x0303


def dns_query(identifier: int, name: str, rrtype: int) -> bytes:
    """RFC 1035, section 4.1."""
    return struct.pack("!6H", identifier, 0x0100, 1, 0, 0, 0) + _question(name, rrtype)


def dns_response(identifier: int, name: str, rrtype: int, answer: str | None) -> bytes:
    """Without an answer, the name does not exist."""
    if answer is None:
        return struct.pack("!6H", identifier, 0x8183, 1, 0, 0, 0) + _question(name, rrtype)
    data = IPv4Address(answer).packed if rrtype == DNS_A else _sized(1, answer.encode())
    record = struct.pack("!HHHI", 0xC00C, rrtype, 1, 300) + _sized(2, data)
    return struct.pack("!6H", identifier, 0x8180, 1, 1, 0, 0) + _question(name, rrtype) + record


def _question(name: str, rrtype: int) -> bytes:
    labels = b"".join(_sized(1, label.encode()) for label in name.split("."))
    return labels + struct.pack("!BHH", 0, rrtype, 1)


def http_request(target: str, headers: Mapping[str, str], form: bytes = b"") -> bytes:
    """A GET, or with a form a POST."""
    if not form:
        return _http(f"GET {target} HTTP/1.1", headers, b"")
    described = {"Content-Type": "application/x-www-form-urlencoded", "Content-Length": len(form)}
    return _http(f"POST {target} HTTP/1.1", {**headers, **described}, form)


def http_response(status: HTTPStatus, content_type: str, body: bytes) -> bytes:
    headers = {"Server": "nginx", "Content-Type": content_type, "Content-Length": len(body)}
    return _http(f"HTTP/1.1 {status.value} {status.phrase}", headers, body)


def _http(first_line: str, headers: Mapping[str, object], body: bytes) -> bytes:
    lines = [first_line, *(f"{name}: {value}" for name, value in headers.items())]
    return "\r\n".join(lines).encode() + b"\r\n\r\n" + body


def tls_client_hello(version: int, random: bytes, server_name: str) -> bytes:
    """RFC 5246, section 7.4.1.2, with the server name extension of RFC 6066."""
    extensions = {
        0: _sized(2, b"\0" + _sized(2, server_name.encode())),
        10: _sized(2, struct.pack("!3H", 29, 23, 24)),  # Supported groups.
        11: _sized(1, b"\0"),  # Point formats.
    }
    return _handshake(
        version,
        1,
        version.to_bytes(2)
        + random
        + _sized(1, b"")
        + _sized(2, struct.pack("!4H", 0xC02F, 0xC030, 0xC013, 0x002F))
        + _sized(1, b"\0")
        + _sized(2, b"".join(kind.to_bytes(2) + _sized(2, v) for kind, v in extensions.items())),
    )


def tls_server_hello(version: int, random: bytes, certificate: bytes) -> bytes:
    """The server's first flight, for a key exchange by RSA."""
    hello = version.to_bytes(2) + random + _sized(1, b"") + struct.pack("!HB", 0x002F, 0)
    return (
        _handshake(version, 2, hello + _sized(2, b"\xff\x01" + _sized(2, b"\0")))
        + _handshake(version, 11, _sized(3, _sized(3, certificate)))
        + _handshake(version, 14, b"")
    )


def tls_key_exchange(version: int, ciphertext: bytes) -> bytes:
    return _handshake(version, 16, _sized(2, ciphertext))


def tls_finished(version: int, ciphertext: bytes) -> bytes:
    return _record(version, 20, b"\1") + _record(version, 22, ciphertext)


def tls_data(version: int, ciphertext: bytes) -> bytes:
    pieces = range(0, len(ciphertext), 1 << 14)
    return b"".join(_record(version, 23, ciphertext[at : at + (1 << 14)]) for at in pieces)


def _handshake(version: int, kind: int, body: bytes) -> bytes:
    return _record(version, 22, bytes([kind]) + _sized(3, body))


def _record(version: int, kind: int, body: bytes) -> bytes:
    return struct.pack("!BH", kind, version) + _sized(2, body)


def _sized(width: int, data: bytes) -> bytes:
    return len(data).to_bytes(width) + data


def certificate(subject: str, issuer: str, noise: bytes) -> bytes:
    """An X.509 certificate (RFC 5280, section 4.1). `noise` is its key and its signature."""
    pkcs1 = bytes.fromhex("2a864886f70d0101")
    rsa, sha256_with_rsa = (_sequence(_der(6, pkcs1 + bytes([n])), _der(5, b"")) for n in (1, 11))
    key = _sequence(_der(2, b"\0\xc0" + noise[1:]), _der(2, b"\1\0\1"))
    signed = _sequence(
        _der(0xA0, _der(2, b"\2")),
        _der(2, b"\x10" + noise[:7]),
        sha256_with_rsa,
        _common_name(issuer),
        _sequence(_der(0x17, b"250101000000Z"), _der(0x17, b"260101000000Z")),
        _common_name(subject),
        _sequence(rsa, _der(3, b"\0" + key)),
    )
    return _sequence(signed, sha256_with_rsa, _der(3, b"\0" + noise))


def _common_name(name: str) -> bytes:
    return _sequence(_der(0x31, _sequence(_der(6, b"\x55\4\3"), _der(12, name.encode()))))


def _sequence(*members: bytes) -> bytes:
    return _der(0x30, b"".join(members))


def _der(tag: int, content: bytes) -> bytes:
    if len(content) < 0x80:
        return bytes([tag]) + _sized(1, content)
    width = (len(content).bit_length() + 7) // 8
    return bytes([tag, 0x80 | width]) + _sized(width, content)
