"""Tells at once, by its first bytes, when a file is no capture, and what it seems to be."""

import gzip
import re
import zlib
from pathlib import Path

_CAPTURES = (
    # pcap with microseconds, with nanoseconds and as modified by Kuznetzov, in both byte orders.
    *(
        magic.to_bytes(4, order)
        for magic in (0xA1B2C3D4, 0xA1B23C4D, 0xA1B2CD34)
        for order in ("big", "little")
    ),
    b"\x0a\x0d\x0d\x0a",  # pcapng
)

_UPLOAD = "Upload a pcap or pcapng file."
_UNPACK = "Unpack it and upload the capture inside; only gzip is read as it is."
_CONVERT = "Convert it to pcapng first, for instance with Wireshark."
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
        (rb"PK[\x03\x05]", "a zip archive", _UNPACK),
        (rb"7z\xbc\xaf", "a 7-Zip archive", _UNPACK),
        (rb"Rar!", "a RAR archive", _UNPACK),
        (rb".{257}ustar", "a tar archive", _UNPACK),
        (rb"\x28\xb5\x2f\xfd", "compressed with zstd", _UNPACK),
        (rb"\xfd7zXZ", "compressed with xz", _UNPACK),
        (rb"BZh[1-9]", "compressed with bzip2", _UNPACK),
        (rb"\x04\x22\x4d\x18", "compressed with LZ4", _UNPACK),
        (rb"\x1f\x8b", "compressed twice", _UNPACK),
        (rb"snoop\0", "a snoop capture", _CONVERT),
        (rb"GMBU", "a Network Monitor capture", _CONVERT),
        (rb'\s*\{\s*"', "JSON text", _UPLOAD),
        (rb"(?i)\s*<(!doctype html|html)", "a web page", _UPLOAD),
        (rb"\xff\xfe|\xfe\xff|[^\x00-\x08\x0e-\x1a]*\Z", "text", _UPLOAD),
    )
]


def why_no_capture(path: Path) -> str | None:
    """A sentence for the user, or `None` if the file starts as a capture does."""
    subject = "This file"
    with path.open("rb") as file:
        start = file.read(512)
    if start.startswith(b"\x1f\x8b"):
        subject = "What this gzip file holds"
        try:
            with gzip.open(path) as unpacked:
                start = unpacked.read1(512)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            return "This gzip file is damaged or cut short. Compress the capture again."
    if start.startswith(_CAPTURES):
        return None
    for magic, seems, advice in _OTHERS:
        if magic.match(start):
            return f"{subject} is not a packet capture: it seems to be {seems}. {advice}"
    return f"{subject} is not a packet capture: it starts with {start[:4].hex(' ')}. {_UPLOAD}"
