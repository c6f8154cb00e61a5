"""A point in the order of arrival, as opaque text that is safe in a URL or a header."""

import base64
import zlib
from http import HTTPStatus
from typing import Annotated

import msgspec

from linsang.problems import ProblemError
from linsang_ingest.query.tree import Mark

_FORMAT = "1."
_LONGEST = 1 << 20
_decode = msgspec.json.Decoder(dict[str, Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]]).decode


def write(mark: Mark) -> str:
    packed = zlib.compress(msgspec.json.encode(dict(mark)))
    return _FORMAT + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def read(text: str) -> Mark:
    try:
        if not text.startswith(_FORMAT):
            raise ValueError(text)
        packed = base64.urlsafe_b64decode(text.removeprefix(_FORMAT) + "==")
        return _decode(zlib.decompressobj().decompress(packed, _LONGEST))
    except (ValueError, zlib.error, msgspec.DecodeError):
        raise ProblemError(
            HTTPStatus.BAD_REQUEST, "That cursor or mark is not one that this server gave out."
        ) from None
