"""Assembles the features' routers into the ASGI application."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI

from linsang import __version__, console, features, problems
from linsang.services import Services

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


def create_app(services: Services | None = None, console_dir: Path | None = None) -> FastAPI:
    """`services` holds what routes ask for with `provided`. Without it, only `openapi` works."""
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
    for routes in features.modules("routes"):
        api.include_router(routes.router)
        if getattr(routes, "ALSO_AT_THE_ROOT", False):
            app.include_router(routes.router, include_in_schema=False)
    app.include_router(api)
    console.install(app, console_dir)
    return app
