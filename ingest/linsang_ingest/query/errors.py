class QueryError(ValueError):
    """A fault in a query, worded for whoever typed it."""

    def __init__(
        self, message: str, column: int | None = None, suggestion: str | None = None
    ) -> None:
        super().__init__(message)
        self.column = column
        self.suggestion = suggestion
