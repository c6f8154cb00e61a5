"""Where notifications go in tests: a web server, a mail server and a syslog server, on loopback."""

import json
from base64 import b64decode
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import BaseRequestHandler, ThreadingTCPServer, UDPServer
from threading import Thread


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.status
        self.server.heard.append((status, self.path, self.headers, body))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


class _Mail(BaseRequestHandler):
    """Offers STARTTLS if the server has a TLS context, and then a way to sign in."""

    def handle(self):
        self.request.sendall(b"220 ready\r\n")
        with suppress(OSError):
            if self._talk(self.request, b"STARTTLS" if self.server.tls else b"SIZE"):
                with self.server.tls.wrap_socket(self.request, server_side=True) as secured:
                    self._talk(secured, b"AUTH PLAIN")

    def _talk(self, peer, offer):
        """Returns whether TLS is to start."""
        envelope = []
        with peer.makefile("rb") as lines:
            for line in lines:
                verb, reply = line[:4].upper(), b"250 ok"
                if verb == b"EHLO":
                    reply = b"250-here\r\n250 " + offer
                elif verb == b"STAR":
                    peer.sendall(b"220 go on\r\n")
                    return True
                elif verb == b"AUTH":
                    envelope.append(b64decode(line.split()[2]))
                    reply = b"235 welcome"
                elif verb == b"RCPT":
                    envelope.append(line.strip()[8:])
                elif verb == b"DATA":
                    peer.sendall(b"354 go on\r\n")
                    self.server.heard.append((envelope, b"".join(iter(lines.readline, b".\r\n"))))
                peer.sendall(reply + b"\r\n")
        return False


class _Datagram(BaseRequestHandler):
    def handle(self):
        self.server.heard.append(self.request[0])


class _Stream(BaseRequestHandler):
    def handle(self):
        tls = self.server.tls
        with suppress(OSError):
            peer = tls.wrap_socket(self.request, server_side=True) if tls else self.request
            with peer, peer.makefile("rb") as stream:
                self.server.heard.append(stream.read())


@contextmanager
def _serving(kind, handler, **members):
    with kind(("127.0.0.1", 0), handler) as server:
        vars(server).update(members, heard=[], port=server.server_address[1])
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def webhook():
    """It answers with its `status`."""
    with _serving(ThreadingTCPServer, _Hook, status=200) as server:
        server.url = f"http://127.0.0.1:{server.port}/hooks/T0PS3CRET"
        yield server


def taken(hook):
    """The messages that a webhook has answered with 200."""
    return [json.loads(body)["linsang"] for status, *_, body in hook.heard if status == 200]


def mail_server(tls=None):
    return _serving(ThreadingTCPServer, _Mail, tls=tls)


def syslog_over_udp():
    return _serving(UDPServer, _Datagram)


def syslog_over_tcp(tls=None):
    return _serving(ThreadingTCPServer, _Stream, tls=tls)
