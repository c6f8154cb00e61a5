"""Events as a file, written a page at a time."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from linsang_ingest.fields import Field, named

Pages = Iterable[Sequence[dict[str, Any]]]

USUAL_COLUMNS = named(
    *("timestamp", "event_type", "src_ip", "src_port", "dest_ip", "dest_port", "proto"),
    *("app_proto", "alert.signature_id", "alert.signature", "http.hostname", "http.url"),
    *("dns.queries.rrname", "tls.sni", "fileinfo.sha256", "flow_id"),
)
# What a spreadsheet would run as a formula, in its full-width forms too.
_FORMULA = re.compile("[\t\r\n]|\\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
# A spreadsheet keeps 15 digits, and would round a flow's id.
_EXACT = 10**15


def as_ndjson(pages: Pages) -> Iterator[bytes]:
    return map(msgspec.json.Encoder().encode_lines, pages)


def as_csv(pages: Pages, columns: Sequence[Field]) -> Iterator[bytes]:
    # Without the byte order mark, Excel reads UTF-8 as a local code page.
    yield b"\xef\xbb\xbf" + _lines([[column.name for column in columns]])
    paths = [column.name.split(".") for column in columns]
    for page in pages:
        yield _lines([_cell(list(_values(event, path))) for path in paths] for event in page)


def _lines(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    # All are quoted: where the list separator is a semicolon, one in a value would start a cell.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")


def _values(node: object, path: Sequence[str]) -> Iterator[object]:
    if isinstance(node, list):
        for item in node:
            yield from _values(item, path)
    elif not path:
        if node is not None:
            yield node
    elif isinstance(node, dict):
        yield from _values(node.get(path[0]), path[1:])


def _cell(values: Sequence[object]) -> str:
    text = ", ".join(v if isinstance(v, str) else msgspec.json.encode(v).decode() for v in values)
    if len(values) == 1 and isinstance(number := values[0], int):
        return f"'{text}" if abs(number) >= _EXACT else text
    return f"'{text}" if _FORMULA.match(text) else text
