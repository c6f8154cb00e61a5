"""One RFC 5424 record a message: a datagram (RFC 5426), or counted octets (RFC 6587 and 5425)."""

import socket
import ssl
from contextlib import suppress

from linsang.notifications.messages import Message
from linsang.notifications.schemas import Syslog
from linsang.notifications.transports.errors import TIMEOUT_SECONDS

_LOCAL0 = 16
_SEVERITIES = {"failure": 3, "search": 4, "recovery": 5, "test": 6}
_LONGEST = 2048
"""What every receiver should take (RFC 5424, 6.1)."""


def send(syslog: Syslog, message: Message) -> None:
    line, address = record(message), (syslog.host, syslog.port)
    if syslog.transport == "udp":
        family, kind, _, _, peer = socket.getaddrinfo(*address, type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, kind) as datagrams:
            datagrams.sendto(line, peer)
        return
    framed = b"%d %b" % (len(line), line)
    with socket.create_connection(address, TIMEOUT_SECONDS) as stream:
        if syslog.transport == "tcp":
            stream.sendall(framed)
            return
        with ssl.create_default_context().wrap_socket(stream, server_hostname=syslog.host) as tls:
            tls.sendall(framed)
            # Closing with the server's session tickets unread would reset the connection, and
            # could take the record with it.
            with suppress(OSError):
                tls.unwrap()


def record(message: Message) -> bytes:
    priority = _LOCAL0 * 8 + _SEVERITIES[message.type]
    time = message.time.isoformat(timespec="milliseconds")
    head = f"<{priority}>1 {time} {socket.gethostname() or '-'} linsang - {message.type} - "
    text = " | ".join([message.title, *message.lines])
    return f"{head}\N{BYTE ORDER MARK}{text}".encode()[:_LONGEST].decode(errors="ignore").encode()
