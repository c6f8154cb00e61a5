"""Tells by its first bytes what a file is, or what it seems to be if it is of no use."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import IO, Any

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError)
"""What reading a damaged stream raises. An `OSError` with a number is the disk's, not its."""

_HEAD = 1 << 18
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_EVE = re.compile(r'^\ufeff?\{.*"event_type"\s*:\s*"', re.MULTILINE)
_LOOSE_EVE = re.compile(
    r'\ufeff?\s*+(?:\[\s*+\{|\{[ \t]*+[\r\n]|\{[^\r\n]*+\r++\{).*?"event_type"\s*+:\s*+"', re.DOTALL
)
_COMPRESSIONS: dict[str, tuple[bytes, Callable[[IO[bytes]], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    # pzstd puts a skippable frame first (RFC 8878, section 3.1.2).
    "zstd": (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", zstd.open),
    "xz": (rb"\xfd7zXZ\0", lzma.open),
    "bzip2": (rb"BZh[1-9]", bz2.open),
}

_CAPTURES = (
    # pcap with microseconds, with nanoseconds and as modified by Kuznetzov, in both byte orders.
    *(
        magic.to_bytes(4, order)
        for magic in (0xA1B2C3D4, 0xA1B23C4D, 0xA1B2CD34)
        for order in ("big", "little")
    ),
    b"\x0a\x0d\x0d\x0a",  # pcapng
)

_UPLOAD = "Upload a pcap or pcapng file, or an eve.json."
_UNPACK = "Unpack it and upload what is inside, or pack that with zip, tar, gzip, zstd or xz."
_CONVERT = "Convert it to pcapng first, for instance with Wireshark."
_TYPED = "Each record of an eve.json has an event_type."
_OTHERS = [
    (re.compile(magic, re.DOTALL), seems, advice)
    for magic, seems, advice in (
        (rb"\Z", "empty", _UPLOAD),
        (rb"\xff\xd8\xff", "a JPEG image", _UPLOAD),
        (rb"\x89PNG", "a PNG image", _UPLOAD),
        (rb"GIF8[79]a", "a GIF image", _UPLOAD),
        (rb"RIFF....WEBP", "a WebP image", _UPLOAD),
        (rb"....ftyp", "a photo or a video", _UPLOAD),
        (rb"%PDF-", "a PDF document", _UPLOAD),
        (rb"\x7fELF|MZ", "a program", _UPLOAD),
        (rb"7z\xbc\xaf", "a 7-Zip archive", _UNPACK),
        (rb"Rar!", "a RAR archive", _UNPACK),
        (rb"\x04\x22\x4d\x18", "compressed with LZ4", _UNPACK),
        (rb"snoop\0", "a snoop capture", _CONVERT),
        (rb"GMBU", "a Network Monitor capture", _CONVERT),
        (rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"', "JSON text, but not EVE", _TYPED),
        (rb"(?i)\s*<(!doctype html|html)", "a web page", _UPLOAD),
        (rb"\xff\xfe|\xfe\xff|[^\x00-\x08\x0e-\x1a]*\Z", "text", _UPLOAD),
    )
]


class Kind(Enum):
    CAPTURE = auto()
    EVE = auto()
    ZIP = auto()
    TAR = auto()
    COMPRESSED = auto()
    """Once more, inside the compression that it has."""


class UnusableError(Exception):
    """Nothing can be analysed. The message says why, for the user."""


@dataclass(frozen=True)
class Format:
    kind: Kind
    compression: str | None
    utf_16: bool = False
    loose: bool = False
    """Its records are indented, in an array, or on lines that end with CR alone."""


@contextmanager
def content(file: IO[bytes], compression: str | None) -> Iterator[io.BufferedIOBase]:
    """What is in an open file, beneath its compression."""
    reader: Any = _COMPRESSIONS[compression][1](file) if compression else file
    with reader:
        yield reader


def identify(path: Path) -> Format:
    """Raises `UnusableError`."""
    with path.open("rb") as file:
        compression = _compression(file.read(8))
        file.seek(0)
        head, compression_is_sound = b"", False
        # Damage further on is for the reader to report, after using what comes before it.
        with content(file, compression) as reader, suppress(*DAMAGE if compression else ()):
            while len(head) < _HEAD and (piece := reader.read1(io.DEFAULT_BUFFER_SIZE)):
                head += piece
            compression_is_sound = True
    if head.startswith(_CAPTURES):
        return Format(Kind.CAPTURE, compression)
    if head.startswith((b"PK\3\4", b"PK\5\6")):
        return Format(Kind.ZIP, compression)
    if head[257:262] == b"ustar":
        return Format(Kind.TAR, compression)
    if _compression(head):
        return Format(Kind.COMPRESSED, compression)
    utf_16 = head.startswith(_UTF_16)
    text = head.decode("utf-16" if utf_16 else "utf-8", "replace")
    loose = bool(_LOOSE_EVE.match(text))
    if "\0" not in text[:512] and (loose or _EVE.search(text)):
        return Format(Kind.EVE, compression, utf_16, loose)
    if not compression_is_sound:
        raise UnusableError(f"This {compression} file is damaged or cut short. Compress it again.")
    subject = f"What this {compression} file holds" if compression else "This file"
    raise UnusableError(f"{subject} is not a packet capture: {_appearance(head[:512])}")


def _compression(start: bytes) -> str | None:
    found = (name for name, (magic, _) in _COMPRESSIONS.items() if re.match(magic, start))
    return next(found, None)


def _appearance(start: bytes) -> str:
    for magic, seems, advice in _OTHERS:
        if magic.match(start):
            return f"it seems to be {seems}. {advice}"
    return f"it starts with {start[:4].hex(' ')}. {_UPLOAD}"
