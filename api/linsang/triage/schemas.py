from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from linsang.paging import Page
from linsang_ingest import addresses


class AlertState(StrEnum):
    INBOX = "inbox"
    ESCALATED = "escalated"
    ARCHIVED = "archived"


class ActionKind(StrEnum):
    ARCHIVE = "archive"
    ESCALATE = "escalate"
    RESOLVE = "resolve"
    RESTORE = "restore"
    COMMENT = "comment"


def _as_logged(text: str) -> str:
    first, last = addresses.bounds(text)
    if first != last:
        raise ValueError("Give one address, and not a network")
    return addresses.to_text(first)


Address = Annotated[str, AfterValidator(_as_logged)]
Sid = Annotated[int, Field(ge=-(2**63), lt=2**63)]


class GroupKey(BaseModel):
    """Which group. Null stands for alerts that lack the field, such as those about ARP."""

    sid: Sid | None = None
    src_ip: Address | None = None
    dest_ip: Address | None = None


class TriageAction(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    kind: ActionKind
    actor: str
    time: datetime
    comment: str | None
    alerts: int = Field(description="How many alerts it was about.")
    groups: int
    query: str | None = Field(description="Only where all that matched it were archived.")


class TriageActionPage(Page[TriageAction]):
    pass


class AlertGroup(BaseModel):
    """The alerts of one rule, from one source to one destination."""

    model_config = ConfigDict(from_attributes=True)

    sid: int | None
    src_ip: str | None
    dest_ip: str | None
    signature: str
    severity: int | None
    count: int
    first: datetime
    last: datetime
    comments: int = 0
    escalation: TriageAction | None = Field(None, description="While the group is escalated.")


class AlertGroupPage(Page[AlertGroup]):
    alerts: int = Field(description="The alerts in all the groups, on all pages.")
    escalated: int = Field(description="The escalated groups, whatever the query and period.")
    mark: str | None = Field(
        description="How far live alerts had arrived. An action that is given it spares later ones."
    )


class KeptEvidence(BaseModel):
    """What was copied when the group was escalated."""

    id: int
    alerts: list[dict[str, Any]] = Field(description="The latest alerts, newest first.")
    records: list[dict[str, Any]] = Field(description="The records of the latest alert's flow.")
    packets_size: int | None = Field(description="Bytes in that flow's pcap, if it was kept.")
    packets_problem: str | None = Field(description="Why it was not.")


class GroupDetail(BaseModel):
    alerts: list[dict[str, Any]] = Field(description="The latest alerts, newest first.")
    history: list[TriageAction] = Field(description="What was done to the group, newest first.")
    evidence: KeptEvidence | None = Field(description="That of its last escalation.")


class Matching(BaseModel):
    """What `GET /alerts` lists when it is given the same."""

    q: str = ""
    state: AlertState = AlertState.INBOX
    start: str | None = Field(None, alias="from")
    end: str | None = Field(None, alias="to")


class NewAction(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: ActionKind
    investigation: str | None = None
    groups: list[GroupKey] | None = Field(None, min_length=1, max_length=10_000)
    matching: Matching | None = Field(None, description="In place of `groups`: all that match.")
    comment: Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000)] = ""
    mark: str | None = Field(None, description="That of the list that was seen. By default, now.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.groups is None) == (self.matching is None):
            raise ValueError("Give either `groups` or `matching`")
        if self.kind is ActionKind.COMMENT and not self.comment:
            raise ValueError("A comment needs some text")
        return self
