"""Takes the tuning files from a multipart request, loose or in a zip, going by their names."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from http import HTTPStatus

from linsang.problems import ProblemError
from linsang.rules.text import decode
from linsang.rules.tuning.conf import TuningFile
from linsang.uploads import label

LARGEST = 16_000_000


def tuning_texts(uploads: list[tuple[str, bytes]]) -> dict[TuningFile, str]:
    texts: dict[TuningFile, str] = {}
    for name, data in uploads:
        found = list(_unzipped(data) if data.startswith(b"PK\3\4") else _loose(name, data))
        if not found:
            raise _refused(f"{label(name)} is none of {', '.join(TuningFile)}, nor a zip of them.")
        for file, content in found:
            if file in texts:
                raise _refused(f"{file} is there twice.")
            texts[file] = decode(content)
    return texts


def _kind(name: str) -> TuningFile | None:
    """Also of `Disable.conf.txt` from Notepad, or `threshold (1).conf` from a browser."""
    name = label(name).lower()
    if ".conf" not in name:
        return None
    return next((file for file in TuningFile if name.startswith(file.partition(".")[0])), None)


def _loose(name: str, data: bytes) -> Iterator[tuple[TuningFile, bytes]]:
    if file := _kind(name):
        yield file, data


def _unzipped(data: bytes) -> Iterator[tuple[TuningFile, bytes]]:
    seen = set()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for entry in archive.infolist():
                if file := _kind(entry.filename):
                    if entry.file_size > LARGEST:
                        raise _refused(f"{file} unpacks to more than {LARGEST:,} bytes.")
                    if file in seen:
                        raise _refused(f"{file} is there twice.")
                    seen.add(file)
                    with archive.open(entry) as member:
                        yield file, member.read(LARGEST)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise _refused(f"The zip is damaged or cut short ({error}).") from error


def _refused(detail: str) -> ProblemError:
    return ProblemError(HTTPStatus.UNPROCESSABLE_ENTITY, f"Nothing was imported. {detail}")
