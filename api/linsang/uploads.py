"""Streams the `file` part of a multipart request to disk, once and in constant memory."""

import hashlib
import os
import shutil
import unicodedata
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any, BinaryIO

from fastapi import Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from linsang.problems import ProblemError
from linsang.routing import too_large

# FastAPI would spool a declared `UploadFile` to a temporary file, and do so before it checks the
# caller. So the routes read the body themselves, and describe it to OpenAPI with this.
REQUEST_BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {
                "schema": {
                    "type": "object",
                    "required": ["file"],
                    "properties": {"file": {"type": "string", "format": "binary"}},
                }
            }
        },
    }
}

DISK_RESERVE = 64 << 20
"""Left free for the databases."""

_WRITE_SIZE = 1 << 20
_MAX_NAME_LENGTH = 255
_HOW = "Send one file as multipart/form-data, in a part named `file`."


@dataclass(frozen=True)
class Upload:
    path: Path
    name: str
    """The client's name for the file. Only a label: it is never used as a path."""
    size: int
    sha256: str


@asynccontextmanager
async def receive(request: Request, folder: Path, limit: int) -> AsyncIterator[Upload]:
    """Yields the uploaded file, and removes it afterwards unless the caller has moved it."""
    media_type, options = parse_options_header(request.headers.get("content-type"))
    if media_type.lower() != b"multipart/form-data" or not options.get(b"boundary"):
        raise ProblemError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, _HOW)
    announced = int(request.headers.get("content-length", 0))
    if announced > limit:
        raise too_large(limit)
    require_room(folder, announced)

    path = folder / f"upload-{uuid.uuid4().hex}"
    try:
        with path.open("xb") as file:
            part = _FilePart(file)
            await _parse(request, options[b"boundary"], part, limit)
            await run_in_threadpool(part.sync)
        if part.name is None:
            raise ProblemError(HTTPStatus.UNPROCESSABLE_ENTITY, _HOW)
        yield Upload(path, part.name, part.size, part.digest.hexdigest())
    finally:
        path.unlink(missing_ok=True)


class _FilePart:
    """The multipart parser's callbacks: writes the part named `file` and passes over the rest."""

    def __init__(self, file: BinaryIO) -> None:
        self.name: str | None = None
        self.size = 0
        self.digest = hashlib.sha256()
        self.complete = False
        self._file = file
        self._header = bytearray()
        self._value = bytearray()
        self._wanted = False

    def on_header_field(self, data: bytes, start: int, end: int) -> None:
        self._header += data[start:end]

    def on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._value += data[start:end]

    def on_header_end(self) -> None:
        if self._header.lower() == b"content-disposition":
            _, options = parse_options_header(bytes(self._value))
            if options.get(b"name") == b"file":
                if self.name is not None:
                    raise ProblemError(HTTPStatus.UNPROCESSABLE_ENTITY, _HOW)
                self.name = label(options.get(b"filename", b"").decode(errors="replace"))
                self._wanted = True
        self._header.clear()
        self._value.clear()

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        if self._wanted:
            piece = memoryview(data)[start:end]
            self._file.write(piece)
            self.digest.update(piece)
            self.size += len(piece)

    def on_part_end(self) -> None:
        self._wanted = False

    def on_end(self) -> None:
        self.complete = True

    def sync(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())


async def _parse(request: Request, boundary: bytes, part: _FilePart, limit: int) -> None:
    received = 0
    pending = bytearray()
    try:
        parser = MultipartParser(
            boundary,
            {
                "on_header_field": part.on_header_field,
                "on_header_value": part.on_header_value,
                "on_header_end": part.on_header_end,
                "on_part_data": part.on_part_data,
                "on_part_end": part.on_part_end,
                "on_end": part.on_end,
            },
        )
        async for chunk in request.stream():
            received += len(chunk)
            if received > limit:
                raise too_large(limit)
            pending += chunk
            if len(pending) >= _WRITE_SIZE:
                await run_in_threadpool(parser.write, bytes(pending))
                pending.clear()
        await run_in_threadpool(parser.write, bytes(pending))
    except FormParserError as error:
        raise ProblemError(HTTPStatus.BAD_REQUEST, f"The body is malformed. {_HOW}") from error
    except ClientDisconnect:
        pass
    if not part.complete:
        raise ProblemError(HTTPStatus.BAD_REQUEST, "The upload was cut short. Send it again.")


def require_room(folder: Path, size: int, promised: int = 0) -> None:
    """An analysis keeps the packets again, indexed by flow, so a file needs twice its size."""
    room = max(0, shutil.disk_usage(folder).free - DISK_RESERVE - promised)
    if 2 * size > room:
        raise ProblemError(
            HTTPStatus.INSUFFICIENT_STORAGE,
            f"This upload needs {2 * size / 1e6:,.0f} MB of the server's disk, which can spare "
            f"{room / 1e6:,.0f} MB. Delete some investigations or unfinished uploads.",
        )


def label(filename: str) -> str:
    """A client's name for a file, fit to be shown."""
    name = filename.replace("\\", "/").rpartition("/")[2]
    visible = "".join(char for char in name if not unicodedata.category(char).startswith("C"))
    return visible.strip()[:_MAX_NAME_LENGTH] or "upload"
