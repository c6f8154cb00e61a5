from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, Field

from linsang.paging import Page
from linsang.rules.schemas import RuleFault


class Totals(BaseModel):
    """`read` = `running` + `disabled` + `superseded` + `rejected`.

    `running` = `added` + `changed` + `unchanged` = the last ruleset's + `added` - `removed`.
    """

    read: int = Field(default=0, description="The rules in all sources, commented out or not.")
    running: int = 0
    silent: int = Field(default=0, description="Of those, kept on only for their flowbits.")
    disabled: int = 0
    superseded: int = Field(
        default=0, description="By a local rule, or a commented-out rule by another with its sid."
    )
    rejected: int = 0
    newly_rejected: int = Field(default=0, description="Of those, the ones that are listed first.")
    added: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0


class RulesetReport(BaseModel):
    number: int
    created_at: datetime
    author: str | None = Field(description="None for the server itself.")
    summary: str
    digest: str
    totals: Totals
    notes: list[str] = Field(description="What changed besides rules.")


class RulesetPage(Page[RulesetReport]):
    pass


class Deployment(BaseModel):
    deployed: bool = Field(description="False if there was nothing to change.")
    ruleset: RulesetReport = Field(description="The newest.")


class Rejection(BaseModel):
    source: str
    gid: int | None
    sid: int | None
    text: str
    fault: RuleFault
    by_engine: bool = False

    @property
    def identity(self) -> tuple[str, int | str, str]:
        """The same for as long as one rule is rejected for one reason."""
        return self.source, self.sid or self.text, self.fault.message if self.by_engine else ""


class ChangeKind(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    REMOVED = "removed"
    REJECTED = "rejected"


class RuleChange(BaseModel):
    kind: ChangeKind
    gid: int | None
    sid: int | None
    message: str
    before: str | None = Field(description="Its text in the ruleset before.")
    after: str | None
    reason: str | None = Field(description="Why it was added, removed or rejected.")
    fault: RuleFault | None = Field(default=None, description="For a rejected rule, the place.")


class RuleChangePage(Page[RuleChange]):
    pass
