"""From a batch's lines to typed rows, in bulk, inside DuckDB.

They are left in the connection's temporary table `batch`, each with its `line` number and `fault`.
"""

import socket
from collections.abc import Iterable, Iterator, Mapping, Sequence

from duckdb import DuckDBPyConnection, InvalidInputException

from linsang_ingest import times
from linsang_ingest.fields import Field, FieldType
from linsang_ingest.sources import Batch
from linsang_ingest.stores.embedded.columns import COLUMNS, column_name, convert, json_path

# Traffic repeats its addresses, and SQL is slow to read one. So they stay text in `batch`, and the
# table `addresses` has the bytes of each distinct one.
_ADDRESSES = [field for field in COLUMNS if field.type is FieldType.IP and not field.repeated]
_IPV4_PREFIX = bytes(10) + b"\xff\xff"

_PATHS = ", ".join(json_path(field) for field in COLUMNS)
_TYPED = ", ".join(
    f"{text if field in _ADDRESSES else convert(field, text)} AS {column_name(field)}"
    for field, text in ((field, f"texts[{n}]") for n, field in enumerate(COLUMNS, 1))
)

_FAULT = f"""
    WHEN event_type IS NULL THEN 'no event_type'
    WHEN (epoch_us("timestamp") BETWEEN {times.EARLIEST} AND {times.LATEST}) IS NOT TRUE
        THEN 'no valid timestamp' END AS fault
"""
_LINES = "unnest(string_split($lines, chr(10))) AS raw, unnest(range($count)) AS line"

# For the engine's own records. It fails on a line that is not JSON, and gives none an identity.
_PARSE_QUICKLY = f"""
CREATE TEMPORARY TABLE batch AS
WITH extracted AS (SELECT *, json_extract_string(raw, [{_PATHS}]) AS texts FROM (SELECT {_LINES}))
SELECT *, CASE {_FAULT} FROM (SELECT raw, line, {_TYPED} FROM extracted)
"""
_PARSE = f"""
CREATE OR REPLACE TEMPORARY TABLE batch AS
WITH lines AS (
    SELECT {_LINES}, unnest(string_split($origins, chr(10))) AS origin
), extracted AS (
    SELECT *, TRY(json_extract_string(raw, [{_PATHS}])) AS texts FROM lines
), typed AS (
    SELECT raw, origin, line, texts IS NULL AS malformed, {_TYPED} FROM extracted
)
SELECT * EXCLUDE (origin, malformed) REPLACE (
        coalesce("linsang.id", origin) AS "linsang.id",
        CASE WHEN "linsang.id" IS NULL AND NOT malformed
            THEN json_merge_patch(raw, json_object('linsang', json_object('id', origin)))::VARCHAR
            ELSE raw END AS raw),
    CASE WHEN malformed THEN 'not JSON in UTF-8' {_FAULT}
FROM typed
"""
_DISTINCT_ADDRESSES = " UNION ".join(f"SELECT {column_name(f)} FROM batch" for f in _ADDRESSES)
_KEEP_ADDRESSES = """
CREATE TEMPORARY TABLE addresses AS
SELECT unnest(string_split($texts, ' ')) AS text, unhex(unnest(string_split($hex, ' '))) AS bytes
"""


def parse(connection: DuckDBPyConnection, batch: Batch) -> None:
    try:
        text = b"\n".join(batch.lines).decode()
    except UnicodeDecodeError:
        text = "\n".join(_decode_or_blank(batch.lines))
    parameters = {"lines": text if batch.lines else None, "count": len(batch.lines)}
    if not (batch.lines and b'"linsang":' in batch.lines[0] and _quickly(connection, parameters)):
        connection.execute(_PARSE, parameters | {"origins": "\n".join(batch.fallbacks()) or None})
    distinct = connection.execute(_DISTINCT_ADDRESSES).fetchall()
    known = {text: found.hex() for (text,) in distinct if text and (found := _address(text))}
    listed = {"texts": " ".join(known) or None, "hex": " ".join(known.values()) or None}
    connection.execute(_KEEP_ADDRESSES, listed)


def _quickly(connection: DuckDBPyConnection, parameters: Mapping[str, object]) -> bool:
    try:
        connection.execute(_PARSE_QUICKLY, parameters)
    except InvalidInputException:
        return False
    return not connection.execute(
        'SELECT 1 FROM batch WHERE "linsang.id" IS NULL LIMIT 1'
    ).fetchall()


def rows(fields: Sequence[Field]) -> str:
    """SQL for `line`, `raw` and the typed values of these fields."""
    values, joins = [], []
    for number, field in enumerate(fields):
        name = column_name(field)
        if field in _ADDRESSES:
            joins.append(f"LEFT JOIN addresses a{number} ON a{number}.text = {name}")
            name = f"a{number}.bytes AS {name}"
        values.append(name)
    return f"SELECT line, raw, {', '.join(values)} FROM batch {' '.join(joins)}"


def _address(text: str) -> bytes | None:
    try:
        if ":" in text:
            return socket.inet_pton(socket.AF_INET6, text)
        return _IPV4_PREFIX + socket.inet_pton(socket.AF_INET, text)
    except (OSError, ValueError):
        return None


def _decode_or_blank(lines: Iterable[bytes]) -> Iterator[str]:
    """DuckDB takes only UTF-8. A blank is rejected like any line that is not JSON."""
    for line in lines:
        try:
            yield line.decode()
        except UnicodeDecodeError:
            yield ""
