from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from linsang import uploads
from linsang.accounts.callers import Analyst, Viewer
from linsang.data_folder import DataFolder
from linsang.investigations.schemas import Investigation, InvestigationPage
from linsang.investigations.service import Investigations
from linsang.paging import Cursor, Limit
from linsang.routing import provided
from linsang.settings import Settings

router = APIRouter(prefix="/investigations", tags=["investigations"])

Service = Annotated[Investigations, provided(Investigations)]


@router.post("", status_code=HTTPStatus.ACCEPTED, openapi_extra=uploads.REQUEST_BODY)
async def upload_capture(
    caller: Analyst,
    investigations: Service,
    folder: Annotated[DataFolder, provided(DataFolder)],
    settings: Annotated[Settings, provided(Settings)],
    request: Request,
) -> Investigation:
    """Takes a pcap or pcapng file, gzipped or not, and queues its analysis.

    A file that is plainly no capture comes back already `failed`, with the reason in `error`.
    """
    async with uploads.receive(request, folder.scratch, settings.max_upload) as upload:
        return await run_in_threadpool(investigations.create, upload, caller)


@router.post("/sample", status_code=HTTPStatus.ACCEPTED)
def investigate_sample(caller: Analyst, investigations: Service) -> Investigation:
    """Queues the analysis of a generated sample capture."""
    return investigations.create_sample(caller)


@router.get("")
def list_investigations(
    _: Viewer, investigations: Service, limit: Limit = 100, cursor: Cursor = None
) -> InvestigationPage:
    """Newest first."""
    return investigations.page(limit, cursor)


@router.get("/{id}")
def get_investigation(_: Viewer, investigations: Service, id: str) -> Investigation:
    """Once `state` is `done`, all its events are searchable."""
    return investigations.get(id)


@router.delete("/{id}", status_code=HTTPStatus.NO_CONTENT)
def delete_investigation(_: Analyst, investigations: Service, id: str) -> None:
    """Cancels its analysis, and removes its capture and events."""
    investigations.delete(id)


@router.post("/{id}/analysis", status_code=HTTPStatus.ACCEPTED)
def analyse_again(_: Analyst, investigations: Service, id: str) -> Investigation:
    """Analyses the capture with today's rules. The old events stay until the new ones are ready."""
    return investigations.analyse_again(id)
