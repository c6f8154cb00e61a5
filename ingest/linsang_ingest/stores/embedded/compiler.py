"""Compiles a condition to SQL. Whatever came from a query is bound, never spliced in."""

from collections.abc import Callable
from typing import assert_never

from linsang_ingest import times
from linsang_ingest.fields import FIELDS, Field, FieldType
from linsang_ingest.query.tree import (
    And,
    Between,
    Condition,
    Exists,
    Is,
    Matches,
    Not,
    Or,
    Wildcard,
)
from linsang_ingest.stores import Selection
from linsang_ingest.stores.embedded import columns

# The lowest and highest value of each ordered type, and how to bind one.
_ORDERED: dict[FieldType, tuple[int, int, Callable[[int], object]]] = {
    FieldType.INTEGER: (-(2**63), 2**63 - 1, int),
    FieldType.IP: (0, 2**128 - 1, lambda address: address.to_bytes(16)),
    FieldType.TIME: (
        times.EARLIEST,
        times.LATEST,
        lambda time: times.to_datetime(time).replace(tzinfo=None),
    ),
}
_LIKE_WILDCARDS = {Wildcard.ANY: "%", Wildcard.ONE: "_"}
_LIKE_ESCAPES = str.maketrans({"%": r"\%", "_": r"\_", "\\": r"\\"})


class Filter:
    """A selection as `sql` for a WHERE clause, on a table that has the given columns."""

    def __init__(self, selection: Selection, table_columns: frozenset[str]) -> None:
        self._columns = table_columns
        self.parameters: dict[str, object] = {}
        period = Between(FIELDS["timestamp"], selection.start, selection.end)
        self.sql = self._compile(And((period, selection.condition)))

    def _bind(self, value: object) -> str:
        name = f"p{len(self.parameters)}"
        self.parameters[name] = value
        return f"${name}"

    def _compile(self, condition: Condition) -> str:
        match condition:
            case And(operands):
                return f"({' AND '.join(map(self._compile, operands)) or 'true'})"
            case Or(operands):
                return f"({' OR '.join(map(self._compile, operands)) or 'false'})"
            case Not(operand):
                # A test of a missing field is NULL, and plain NOT would leave it so.
                return f"(({self._compile(operand)}) IS NOT TRUE)"
            case Exists(field):
                return self._test(field, "{} IS NOT NULL")
            case Is(field, value):
                return self._test(field, f"{{}} = {self._bind(value)}")
            case Matches(field, pattern):
                return self._test(field, self._like(pattern))
            case Between(field, low, high):
                return self._test(field, self._range(field.type, low, high))
            case _:
                assert_never(condition)

    def _test(self, field: Field, test: str) -> str:
        """Applies `test`, in which `{}` is the value, to the field or to each of its values."""
        value = columns.read(field, self._columns)
        if field.repeated:
            return f"len(list_filter({value}, lambda each: {test.format('each')})) > 0"
        return test.format(value)

    def _like(self, pattern: tuple[str | Wildcard, ...]) -> str:
        like = "".join(
            _LIKE_WILDCARDS[part] if isinstance(part, Wildcard) else part.translate(_LIKE_ESCAPES)
            for part in pattern
        )
        # Without ESCAPE, DuckDB turns the common patterns into equality or a substring search.
        escape = r" ESCAPE '\'" if "\\" in like else ""
        return f"lower({{}}) LIKE lower({self._bind(like)}){escape}"

    def _range(self, kind: FieldType, low: int | None, high: int | None) -> str:
        lowest, highest, parameter = _ORDERED[kind]
        low = lowest if low is None else max(low, lowest)
        high = highest if high is None else min(high, highest)
        if low > high:
            return "false"
        if low == high:
            return f"{{}} = {self._bind(parameter(low))}"
        return f"{{}} BETWEEN {self._bind(parameter(low))} AND {self._bind(parameter(high))}"
