from typing import Any

from linsang.client.models import Investigation


class LinsangError(Exception):
    """Whatever the client raises about the server. The message is a sentence for the user."""


class UnreachableError(LinsangError):
    """No answer came."""


class ApiError(LinsangError):
    """The server refused a request."""

    def __init__(self, status: int, problem: dict[str, Any]) -> None:
        self.status = status
        self.problem = problem
        """The RFC 9457 problem details, with members such as a query's faulty `column`."""
        self.detail = str(problem.get("detail") or f"The server answered with status {status}.")
        super().__init__(self.detail)


class AnalysisError(LinsangError):
    """An investigation that was waited for has failed."""

    def __init__(self, investigation: Investigation) -> None:
        self.investigation = investigation
        super().__init__(investigation.error)
