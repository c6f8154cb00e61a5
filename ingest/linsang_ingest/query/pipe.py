"""What may follow a query's condition: `| groupby FIELD ...`."""

import re

from linsang_ingest.fields import Field
from linsang_ingest.query.errors import QueryError
from linsang_ingest.query.terms import find_fields

MAX_FIELDS = 6

# A bar is a pipe only where it starts a word, outside quotes: `a||b` and `/x|y` are something else.
_PIECE = re.compile(
    r'"(?:\\.|[^"\\])*"|[“„”](?:\\.|[^“”"\\])*[“”"]|‘(?:\\.|[^’\\])*’|\\.|\|\|'  # noqa: RUF001
    r"|(?P<pipe>(?<!\S)\|(?=\s|$)|\|(?=\s*groupby\b))",
    re.DOTALL | re.IGNORECASE,
)
_WORD = re.compile(r"[^\s,]+")


def split(text: str) -> tuple[str, tuple[Field, ...]]:
    """The text of the condition, and the fields to group by. Raises `QueryError`."""
    pipe = next((piece for piece in _PIECE.finditer(text) if piece["pipe"]), None)
    if pipe is None:
        return text, ()
    words = list(_WORD.finditer(text, pipe.end()))
    if len(words) < 2 or words[0][0].lower() != "groupby":
        raise QueryError(
            'After "|" come "groupby" and some fields, as in "| groupby src_ip dest_port". '
            "To search for a bar, put it in quotes.",
            pipe.start() + 1,
        )
    if len(words) - 1 > MAX_FIELDS:
        column = words[MAX_FIELDS + 1].start() + 1
        raise QueryError(f"Events can be grouped by at most {MAX_FIELDS} fields.", column)
    return text[: pipe.start()], tuple(_one_field(word[0], word.start() + 1) for word in words[1:])


def _one_field(name: str, column: int) -> Field:
    fields = find_fields(name, column)
    if len(fields) > 1:
        choices = " or ".join(field.name for field in fields)
        raise QueryError(f'"{name}" stands for several fields. Group by {choices}.', column)
    return fields[0]
