"""Sends files in pieces, going on from wherever the server has got to."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from http import HTTPStatus
from pathlib import Path

from linsang.client.connection import Connection
from linsang.client.errors import ApiError, LinsangError

_PIECE = 64 << 20
_BLOCK = 1 << 20


def send(
    connection: Connection, paths: Sequence[Path], progress: Callable[[int, int], None]
) -> list[str]:
    """Returns the uploads' ids. All are begun first, so that a refusal comes before the wait."""
    described = [_describe(path) for path in paths]
    uploads = [connection.request("POST", "/uploads", json=each) for each in described]
    total, before = sum(upload["size"] for upload in uploads), 0

    def report(before: int, offset: int) -> None:
        progress(before + offset, total)

    for path, upload in zip(paths, uploads, strict=True):
        offset, size = upload["received"], upload["size"]
        report(before, offset)
        while offset < size:
            piece = (path, upload["id"], offset, min(offset + _PIECE, size))
            offset = connection.patiently(
                partial(_append, connection, *piece, partial(report, before))
            )
        before += size
    return [upload["id"] for upload in uploads]


def _describe(path: Path) -> dict[str, object]:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise LinsangError(f"{path} is not a regular file.")
    place = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]
    return {
        "name": os.fsencode(path.name).decode(errors="replace"),
        "size": status.st_size,
        "fingerprint": f"{place}-{status.st_mtime_ns}-{status.st_ctime_ns}",
    }


def _append(
    connection: Connection, path: Path, id: str, start: int, end: int, report: Callable[[int], None]
) -> int:
    def blocks() -> Iterator[bytes]:
        with path.open("rb") as file:
            file.seek(start)
            while (left := end - file.tell()) > 0:
                if not (block := file.read(min(left, _BLOCK))):
                    raise LinsangError(f"{path} became shorter while it was being sent.")
                yield block
                report(file.tell())

    try:
        upload = connection.request(
            "PATCH",
            f"/uploads/{id}",
            params={"offset": start},
            headers={
                "Content-Type": "application/octet-stream",
                "Content-Length": f"{end - start}",
            },
            content=blocks(),
        )
    except ApiError as error:
        if error.status != HTTPStatus.CONFLICT:
            raise
        upload = error.problem
    return int(upload["received"])
