"""Choosing records, for the views that are computed from them."""

from dataclasses import replace

from linsang_ingest.query import parse
from linsang_ingest.query.tree import And
from linsang_ingest.stores import Selection


def narrowed(selection: Selection, query: str) -> Selection:
    return replace(selection, condition=And((parse(query), selection.condition)))


def flows_in(selection: Selection, query: str = "") -> Selection:
    return narrowed(selection, f"event_type:flow {query}")
