from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.concurrency import run_in_threadpool

from linsang import uploads
from linsang.accounts.callers import Analyst, Viewer
from linsang.audit.notes import Audited, Notes
from linsang.data_folder import DataFolder
from linsang.investigations import upload_routes
from linsang.investigations.schemas import (
    AnalysisOptions,
    Investigation,
    InvestigationPage,
    NewInvestigation,
    RuleHitsPage,
)
from linsang.investigations.service import Investigations
from linsang.paging import Cursor, Limit
from linsang.routing import bodies_up_to, provided
from linsang.settings import Settings

_routes = APIRouter(
    prefix="/investigations", tags=["investigations"], route_class=bodies_up_to(64 * 1024)
)

Service = Annotated[Investigations, provided(Investigations)]


@_routes.post("", status_code=HTTPStatus.ACCEPTED, openapi_extra=uploads.REQUEST_BODY)
async def upload_capture(
    caller: Analyst,
    investigations: Service,
    folder: Annotated[DataFolder, provided(DataFolder)],
    settings: Annotated[Settings, provided(Settings)],
    request: Request,
    audit: Audited,
) -> Investigation:
    """Takes a capture, an EVE log or an archive of them in one request, and queues its analysis.

    A file that is plainly none of these comes back already `failed`, with the reason in `error`.
    """
    async with uploads.receive(request, folder.scratch, settings.max_upload) as upload:
        return _noted(await run_in_threadpool(investigations.create, [upload], caller), audit)


@_routes.post("/from-uploads", status_code=HTTPStatus.ACCEPTED)
def investigate_uploads(
    caller: Analyst,
    investigations: Service,
    resumable: upload_routes.Uploads,
    new: NewInvestigation,
    audit: Audited,
) -> Investigation:
    """Makes one investigation of finished resumable uploads, and queues its analysis."""
    with resumable.handing_over(new.uploads, caller) as files:
        return _noted(investigations.create(files, caller, new.name, new.home_net), audit)


@_routes.post("/sample", status_code=HTTPStatus.ACCEPTED)
def investigate_sample(caller: Analyst, investigations: Service, audit: Audited) -> Investigation:
    """Queues the analysis of a generated sample capture."""
    return _noted(investigations.create_sample(caller), audit)


@_routes.get("")
def list_investigations(
    _: Viewer, investigations: Service, limit: Limit = 100, cursor: Cursor = None
) -> InvestigationPage:
    """Newest first."""
    return investigations.page(limit, cursor)


@_routes.get("/{id}")
def get_investigation(_: Viewer, investigations: Service, id: str) -> Investigation:
    """Once `state` is `done`, all its events are searchable."""
    return investigations.get(id)


@_routes.get("/{id}/rules")
def list_rule_hits(
    _: Viewer,
    investigations: Service,
    id: str,
    changed: Annotated[
        bool, Query(description="Instead, those whose count differs from the analysis before.")
    ] = False,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> RuleHitsPage:
    """The rules that fired, the gravest first."""
    return investigations.rule_hits(id, changed, limit, cursor)


@_routes.delete("/{id}", status_code=HTTPStatus.NO_CONTENT)
def delete_investigation(_: Analyst, investigations: Service, id: str, audit: Audited) -> None:
    """Cancels its analysis, and removes its uploads, events, packets and extracted files."""
    investigations.delete(_noted(investigations.get(id), audit).id)


@_routes.post("/{id}/analysis", status_code=HTTPStatus.ACCEPTED)
def analyse_again(
    _: Analyst,
    investigations: Service,
    id: str,
    audit: Audited,
    options: AnalysisOptions | None = None,
) -> Investigation:
    """Analyses the capture with today's rules. The old events stay until the new ones are ready."""
    return _noted(investigations.analyse_again(id, options.home_net if options else None), audit)


def _noted(investigation: Investigation, audit: Notes) -> Investigation:
    audit.subject = f"{investigation.name} ({investigation.id})"
    return investigation


router = APIRouter()
router.include_router(_routes)
router.include_router(upload_routes.router)
