"""The query language: text in, a tree of typed conditions out.

Names, types and shorthands are all resolved here, so a store has only `tree`'s few nodes to
compile.
"""

from linsang_ingest.query.errors import QueryError
from linsang_ingest.query.parser import parse
from linsang_ingest.query.terms import find_fields

__all__ = ["QueryError", "find_fields", "parse"]
