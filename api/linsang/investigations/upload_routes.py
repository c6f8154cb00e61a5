from contextlib import suppress
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from linsang.accounts.callers import Analyst
from linsang.audit.notes import Audited
from linsang.investigations.resumable import ResumableUploads
from linsang.investigations.schemas import NewUpload, ResumableUpload, ResumableUploadPage
from linsang.routing import bodies_up_to, provided

_WRITE_SIZE = 2 << 20
_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

router = APIRouter(prefix="/uploads", tags=["uploads"], route_class=bodies_up_to(64 * 1024))

Uploads = Annotated[ResumableUploads, provided(ResumableUploads)]


@router.post("", status_code=HTTPStatus.CREATED)
def begin_upload(
    caller: Analyst, uploads: Uploads, new: NewUpload, audit: Audited
) -> ResumableUpload:
    """Begins a resumable upload, or finds the one that you began for the same file."""
    audit.subject = new.name
    return uploads.begin(new, caller)


@router.get("")
def list_uploads(caller: Analyst, uploads: Uploads) -> ResumableUploadPage:
    """Your uploads that are not yet part of an investigation."""
    return uploads.page(caller)


@router.get("/{id}")
def get_upload(caller: Analyst, uploads: Uploads, id: str) -> ResumableUpload:
    """How much of it has arrived."""
    return uploads.get(id, caller)


@router.patch("/{id}", openapi_extra={"requestBody": {"required": True, "content": _BYTES}})
async def append_to_upload(
    caller: Analyst,
    uploads: Uploads,
    id: str,
    offset: Annotated[int, Query(ge=0, description="Where in the file the body starts.")],
    request: Request,
) -> ResumableUpload:
    """Takes the next bytes, however many. If the connection breaks, what has arrived is kept.

    An `offset` other than `received` is a 409, whose member `received` says where to go on.
    """
    pending = bytearray()
    with suppress(ClientDisconnect):
        async for chunk in request.stream():
            pending += chunk
            if len(pending) >= _WRITE_SIZE:
                piece = bytes(pending)
                await run_in_threadpool(uploads.append, id, caller, offset, piece, durably=False)
                offset += len(piece)
                pending.clear()
    return await run_in_threadpool(uploads.append, id, caller, offset, bytes(pending), durably=True)


@router.delete("/{id}", status_code=HTTPStatus.NO_CONTENT)
def cancel_upload(caller: Analyst, uploads: Uploads, id: str, audit: Audited) -> None:
    """Removes what has arrived."""
    audit.subject = uploads.cancel(id, caller)
