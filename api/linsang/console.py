"""Serves the built console, and puts the browser's protections on every response."""

from http import HTTPStatus
from pathlib import Path

from fastapi import FastAPI
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linsang.problems import ProblemError

_PROTECTIONS = {
    "Content-Security-Policy": "; ".join(
        [
            "default-src 'self'",
            "style-src 'self' 'unsafe-inline'",
            "img-src 'self' data:",
            "font-src 'self' data:",
            "object-src 'none'",
            "base-uri 'none'",
            "form-action 'self'",
            "frame-ancestors 'none'",
        ]
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def install(app: FastAPI, folder: Path | None) -> None:
    app.add_middleware(_Protections)
    if folder is not None:
        # As the router's last resort rather than a mount, so that a known route called with the
        # wrong method is still a 405.
        app.router.default = _Console(directory=folder, check_dir=False)


class _Console(StaticFiles):
    """Static files. Any other path is one of the console's own pages, and gets `index.html`."""

    async def check_config(self) -> None:
        """Accepts a missing folder: the API works without a console."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        top = path.partition("/")[0]
        if top == "api":
            raise ProblemError(HTTPStatus.NOT_FOUND, "The API has no such route.")
        if top == "assets":
            response = await super().get_response(path, scope)
            # Their names hold a hash of their content.
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
            return response
        for candidate in (path, "index.html"):
            try:
                response = await super().get_response(candidate, scope)
            except HTTPException as error:
                if error.status_code != HTTPStatus.NOT_FOUND:
                    raise
            else:
                response.headers["Cache-Control"] = "no-cache"
                return response
        raise ProblemError(
            HTTPStatus.SERVICE_UNAVAILABLE, "The console is not built. Run `make build`."
        )


class _Protections:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_PROTECTIONS)
                if scope["scheme"] == "https":
                    headers["Strict-Transport-Security"] = "max-age=31536000"
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        await self._app(scope, receive, send_protected)
