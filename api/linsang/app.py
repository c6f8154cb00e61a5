"""Assembles the features' routers into the ASGI application."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI

from linsang import __version__, console, problems
from linsang.accounts import routes as accounts
from linsang.events import routes as events
from linsang.health import routes as health
from linsang.investigations import routes as investigations
from linsang.pipeline import routes as pipeline
from linsang.rules import routes as rules

PREFIX = "/api/v1"


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """FastAPI's document, with the media type that errors really have."""
        document = super().openapi()
        for path in document["paths"].values():
            for operation in path.values():
                for status, response in operation["responses"].items():
                    content = response.get("content", {})
                    if not status.startswith("2") and "application/json" in content:
                        content[problems.MEDIA_TYPE] = content.pop("application/json")
        return document


def create_app(services: Mapping[type, object], console_dir: Path | None = None) -> FastAPI:
    """`services` holds what routes ask for with `provided`, by type."""
    app = _Application(
        title="Linsang",
        summary="The REST API of the Linsang network security monitor.",
        version=__version__,
        openapi_url=f"{PREFIX}/openapi.json",
        # FastAPI's own pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.services = services
    problems.install(app)

    api = APIRouter(prefix=PREFIX, responses={"default": problems.documented("A failure.")})
    for feature in (health, accounts, investigations, events, rules, pipeline):
        api.include_router(feature.router)
    app.include_router(api)
    app.include_router(health.router, include_in_schema=False)
    console.install(app, console_dir)
    return app
