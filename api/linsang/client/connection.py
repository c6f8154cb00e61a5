"""Requests, with every failure as one of the client's own exceptions."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar

from linsang import __version__
from linsang.client.errors import ApiError, LinsangError, UnreachableError

if TYPE_CHECKING:
    from httpx import Response

T = TypeVar("T")

_PAGE = 1000
_PASSING = (502, 503, 504)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Connection:
    def __init__(
        self, url: str, token: str | None, ca: str | PathLike[str] | None, patience: float
    ) -> None:
        # Not at the top, as they take longer to import than the `linsang` command takes to start.
        import ssl

        import httpx

        self.url = url.strip().rstrip("/").removesuffix("/api/v1")
        self._patience = patience
        headers = {"User-Agent": f"linsang/{__version__}"}
        if token := (token or "").strip():
            if not (token.isascii() and token.isprintable()):
                raise LinsangError("That is no token: it holds characters that a token never has.")
            headers["Authorization"] = f"Bearer {token}"
        try:
            base = httpx.URL(f"{self.url}/api/v1")
            if base.scheme not in ("http", "https") or not base.host:
                raise httpx.InvalidURL("it must start with http:// or https://")
            self._http = httpx.Client(
                base_url=base,
                headers=headers,
                verify=ssl.create_default_context(cafile=ca),
                # Importing rules, or a search of everything, can take minutes.
                timeout=httpx.Timeout(600, connect=10),
                trust_env=base.host not in _LOOPBACK,
            )
        except httpx.InvalidURL as error:
            raise LinsangError(f"{url} is not a server's address: {error}.") from error
        except OSError as error:
            raise LinsangError(f"Cannot read certificates from {ca}: {error.strerror}.") from error

    def close(self) -> None:
        self._http.close()

    def request(self, method: str, path: str, **options: Any) -> Any:
        import httpx

        if params := options.get("params"):
            options["params"] = {key: value for key, value in params.items() if value is not None}
        try:
            # With the slash a path can never be a URL, which would take the token elsewhere.
            response = self._http.request(method, f"/{path.lstrip('/')}", **options)
        except httpx.TransportError as error:
            raise UnreachableError(f"Cannot reach {self.url}: {error}") from error
        body: Any = response.content or None
        if "json" in response.headers.get("content-type", "").replace("ndjson", ""):
            with suppress(ValueError):
                body = response.json()
        if not response.is_success:
            raise ApiError(response.status_code, body if isinstance(body, dict) else {})
        if "html" in response.headers.get("content-type", ""):
            raise LinsangError(f"{self.url} answers with a web page, and not as Linsang's API.")
        return body

    def open(self, path: str, params: dict[str, Any], **options: Any) -> "Response":
        """GETs an answer that is read with `chunks`. The caller closes it."""
        import httpx

        given = {key: value for key, value in params.items() if value is not None}
        request = self._http.build_request("GET", path, params=given, **options)
        try:
            response = self._http.send(request, stream=True)
        except httpx.TransportError as error:
            raise UnreachableError(f"Cannot reach {self.url}: {error}") from error
        if response.is_success and "html" not in response.headers.get("content-type", ""):
            return response
        problem = None
        with closing(response), suppress(ValueError):
            problem = json.loads(b"".join(self.chunks(response)))
        if response.is_success:
            raise LinsangError(f"{self.url} answers with a web page, and not as Linsang's API.")
        raise ApiError(response.status_code, problem if isinstance(problem, dict) else {})

    @staticmethod
    def chunks(response: "Response") -> Iterator[bytes]:
        import httpx

        try:
            yield from response.iter_bytes()
        except httpx.TransportError as error:
            raise UnreachableError(f"The server's answer broke off: {error}") from error

    def patiently(self, attempt: Callable[[], T]) -> T:
        """Repeats something that is safe to repeat, for as long as a restart may take."""
        deadline, pause = None, 0.1
        while True:
            try:
                return attempt()
            except (UnreachableError, ApiError) as error:
                deadline = deadline or time.monotonic() + self._patience
                lasting = isinstance(error, ApiError) and error.status not in _PASSING
                if lasting or time.monotonic() >= deadline:
                    raise
            time.sleep(pause)
            pause = min(2 * pause, 2)

    def items(self, path: str, params: dict[str, Any], limit: int | None = None) -> Iterator[Any]:
        cursor = None
        while limit is None or limit > 0:
            paging = {"limit": min(limit or _PAGE, _PAGE), "cursor": cursor}
            page = self.request("GET", path, params=params | paging)
            yield from page["items"]
            if not (cursor := page["next"]):
                return
            if limit is not None:
                limit -= len(page["items"])
