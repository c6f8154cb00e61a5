"""What hosts on the sample's network can do: look a name up, fetch a page, talk TLS."""

import itertools
from collections.abc import Mapping
from http import HTTPStatus
from random import Random

from linsang.sample import messages
from linsang.sample.packets import Capture, Connection, Endpoint

BROWSER = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:135.0) Gecko/20100101 Firefox/135.0"


class Network:
    """Times are seconds after `start`. `names` are the addresses that the resolver knows."""

    def __init__(self, start: float, resolver: str, names: Mapping[str, str]) -> None:
        self.capture = Capture()
        self.random = Random(0)
        self._start = start
        self._resolver = Endpoint(resolver, 53)
        self._names = names
        self._ports = itertools.count(49152)

    def connect(self, time: float, client: str, server: str, port: int) -> Connection:
        """Looks `server` up first, if it is a name."""
        if server in self._names:
            self.look_up(time, client, server, messages.DNS_A, self._names[server])
            server = self._names[server]
        inside = client.startswith("10.") and server.startswith("10.")
        delay = 0.0004 if inside else self.random.uniform(0.004, 0.02)
        source, target = Endpoint(client, next(self._ports)), Endpoint(server, port)
        return Connection(self.capture, self._start + time + 0.02, source, target, delay)

    def look_up(self, time: float, client: str, name: str, rrtype: int, answer: str | None) -> None:
        source, identifier = Endpoint(client, next(self._ports)), self.random.getrandbits(16)
        query = messages.dns_query(identifier, name, rrtype)
        response = messages.dns_response(identifier, name, rrtype, answer)
        self.capture.udp(self._start + time, source, self._resolver, query)
        self.capture.udp(self._start + time + 0.012, self._resolver, source, response)

    def ping(self, time: float, source: str, target: str, sequence: int, size: int) -> None:
        self.capture.ping(self._start + time, source, target, sequence, self.random.randbytes(size))

    def fetch(
        self,
        time: float,
        client: str,
        url: str,
        *,
        agent: str = BROWSER,
        headers: Mapping[str, str] | None = None,
        form: bytes = b"",
        status: HTTPStatus = HTTPStatus.OK,
        content_type: str = "text/html",
        body: bytes = b"<html><body>OK</body></html>\n",
    ) -> None:
        """`url` is a host and a path."""
        host, slash, path = url.partition("/")
        all_headers = {"Host": host, "User-Agent": agent, "Accept": "*/*", **(headers or {})}
        connection = self.connect(time, client, host, 80).accept()
        connection.request(messages.http_request(slash + path, all_headers, form))
        connection.respond(messages.http_response(status, content_type, body))
        connection.close()

    def talk_tls(
        self,
        time: float,
        client: str,
        host: str,
        *,
        sent: int,
        received: int,
        version: int = messages.TLS_1_2,
        self_signed_as: str | None = None,
    ) -> None:
        noise = self.random.randbytes
        certificate = messages.certificate(
            self_signed_as or host,
            self_signed_as or "Example Trust CA",
            Random(host).randbytes(256),
        )
        connection = self.connect(time, client, host, 443).accept()
        connection.request(messages.tls_client_hello(version, noise(32), host))
        connection.respond(messages.tls_server_hello(version, noise(32), certificate))
        connection.request(
            messages.tls_key_exchange(version, noise(256))
            + messages.tls_finished(version, noise(64))
        )
        connection.respond(messages.tls_finished(version, noise(64)))
        connection.request(messages.tls_data(version, noise(sent)))
        connection.respond(messages.tls_data(version, noise(received)))
        connection.close()
