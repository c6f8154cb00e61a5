"""Fetches a feed. An address may hold a secret anywhere after its host, so no more is ever said."""

import hashlib
import re
import ssl
import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from http import HTTPStatus
from pathlib import Path
from threading import Event

import httpx

from linsang import __version__
from linsang.feeds.schemas import Checksum
from linsang_ingest.engine import CancelledError

LARGEST = 128_000_000

_WHOLE_SECONDS = 600
_TIMEOUTS = {"timeout": httpx.Timeout(30).as_dict()}
_MOST_REDIRECTS = 5


class FeedError(Exception):
    """The feed cannot be used as it is now. The message says why, and holds no secret."""


@dataclass(frozen=True)
class Edition:
    """How a server knows the file that was fetched."""

    etag: str | None = None
    last_modified: str | None = None
    checksum: str | None = None


def host_of(url: str) -> str:
    parsed = httpx.URL(url)
    return f"{parsed.scheme}://{parsed.netloc.decode()}"


@dataclass(frozen=True)
class Download:
    url: str
    header: str | None
    checksum: Checksum | None
    proxy: str | None
    stop: Event

    def fetch(self, path: Path, known: Edition) -> Edition | None:
        """Writes the file, unless it is the `known` one. Raises `FeedError`."""
        url = httpx.URL(self.url)
        published = self._published(url, self.checksum) if self.checksum else None
        if published and published == known.checksum:
            return None
        conditions = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
        asked = {name: value for name, value in conditions.items() if value}
        with self._get(url, asked, "the feed") as response, path.open("wb") as file:
            if response.status_code == HTTPStatus.NOT_MODIFIED:
                return None
            file.writelines(self._body(response, LARGEST))
            edition = Edition(*(_plain(response.headers.get(h)) for h in ("etag", "last-modified")))
        if self.checksum:
            with path.open("rb") as file:
                if hashlib.file_digest(file, self.checksum).hexdigest() != published:
                    raise FeedError(f"The download does not match its {self.checksum} checksum.")
        return replace(edition, checksum=published)

    def _published(self, url: httpx.URL, kind: Checksum) -> str:
        path, mark, query = url.raw_path.partition(b"?")
        beside = url.copy_with(raw_path=path + f".{kind}".encode() + mark + query)
        with self._get(beside, {}, f"its {kind} checksum") as response:
            text = b"".join(self._body(response, 100_000)).decode(errors="replace")
        digits = hashlib.new(kind).digest_size * 2
        if not (found := re.search(rf"\b[0-9a-f]{{{digits}}}\b", text.lower())):
            raise FeedError(f"The file that should hold its {kind} checksum does not.")
        return found[0]

    @contextmanager
    def _get(self, url: httpx.URL, asked: dict[str, str], what: str) -> Iterator[httpx.Response]:
        # Not httpx's client, which logs each request's address.
        transport = httpx.HTTPTransport(verify=ssl.create_default_context(), proxy=self.proxy)
        try:
            with transport:
                for _ in range(_MOST_REDIRECTS + 1):
                    request = httpx.Request(
                        "GET", url, headers=self._headers(url) | asked, extensions=_TIMEOUTS
                    )
                    with closing(transport.handle_request(request)) as response:
                        if not response.has_redirect_location:
                            _require_success(response.status_code, bool(asked), url, what)
                            yield response
                            return
                    url = _redirected(url, response.headers["location"])
        except httpx.TransportError as error:
            way = " through the proxy" if self.proxy else ""
            raise FeedError(
                f"Cannot fetch from {host_of(str(url))}{way}: {_cause(error)}."
            ) from None
        raise FeedError(f"The server redirects more than {_MOST_REDIRECTS} times.")

    def _headers(self, url: httpx.URL) -> dict[str, str]:
        headers = {"User-Agent": f"linsang/{__version__}", "Accept-Encoding": "identity"}
        own = httpx.URL(self.url)
        if (url.scheme, url.netloc) == (own.scheme, own.netloc):
            if own.username:
                pair = b64encode(f"{own.username}:{own.password}".encode()).decode()
                headers["Authorization"] = f"Basic {pair}"
            if self.header:
                name, _, value = self.header.partition(":")
                headers[name.title()] = value.strip()
        return headers

    def _body(self, response: httpx.Response, limit: int) -> Iterator[bytes]:
        """Undecoded, as some servers call a `.tar.gz` gzip-encoded, and its checksum is of that."""
        deadline, size = time.monotonic() + _WHOLE_SECONDS, 0
        for chunk in response.iter_raw():
            size += len(chunk)
            if self.stop.is_set():
                raise CancelledError
            if size > limit:
                raise FeedError(f"The download is larger than {limit:,} bytes.")
            if time.monotonic() > deadline:
                raise FeedError(f"The download took more than {_WHOLE_SECONDS} seconds.")
            yield chunk


def _require_success(status: int, conditional: bool, url: httpx.URL, what: str) -> None:
    if status != HTTPStatus.OK and not (conditional and status == HTTPStatus.NOT_MODIFIED):
        answer = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
        raise FeedError(f"Asked for {what}, {host_of(str(url))} answered {answer}.")


def _redirected(url: httpx.URL, location: str) -> httpx.URL:
    try:
        target = url.join(location)
        if target.scheme in (url.scheme, "https") and target.host:
            return target
    except (httpx.InvalidURL, ValueError):
        pass
    raise FeedError("The server redirects to an address that is malformed, or not encrypted.")


def _cause(error: httpx.TransportError) -> str:
    """Only a failure to connect is quoted. Others may repeat what the server said or was told."""
    if isinstance(error, httpx.TimeoutException):
        return "it did not answer in time"
    if isinstance(error, httpx.ConnectError | httpx.ProxyError):
        return re.sub(r"^\[Errno -?\d+\] ", "", str(error)).rstrip(".")
    return "its answer broke off, or is not HTTP"


def _plain(value: str | None) -> str | None:
    return value if value and value.isascii() and value.isprintable() else None
