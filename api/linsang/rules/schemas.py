from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from linsang.paging import Page
from linsang.problems import Problem

_Term = Annotated[str, Field(max_length=1000)]


class RuleOrigin(StrEnum):
    STARTER = "starter"
    LOCAL = "local"
    FEED = "feed"


class RuleState(StrEnum):
    """A silent rule is off, but runs without alerting, as an enabled rule needs its flowbit."""

    ENABLED = "enabled"
    SILENT = "silent"
    DISABLED = "disabled"
    REJECTED = "rejected"


class RuleOrder(StrEnum):
    SID = "sid"
    HITS = "hits"
    COST = "cost"


class RuleId(BaseModel):
    gid: int = Field(default=1, ge=0, lt=2**32)
    sid: int = Field(ge=0, lt=2**32)


class RuleTraits(BaseModel):
    """What a rule is, as its source has it. All that are given must hold."""

    q: _Term = Field(
        default="",
        description='Words or "phrases" that the rule\'s text must all hold, in any case. With a '
        "`-` before one, it must not.",
    )
    origin: RuleOrigin | None = None
    source: _Term | None = Field(default=None, description="`starter`, `local` or `feed-ID`.")
    category: _Term | None = Field(default=None, description="Its file's name, without `.rules`.")
    classtype: _Term | None = None
    metadata: list[_Term] = Field(
        default=[], max_length=20, description="Each is a key, or a key, a space and a value."
    )


class RuleFilter(RuleTraits):
    state: RuleState | None = None
    action: _Term | None = None
    min_hits: int | None = Field(default=None, ge=0)
    max_hits: int | None = Field(default=None, ge=0)
    min_cpu_seconds: float | None = Field(default=None, ge=0)


class Reason(BaseModel, frozen=True):
    """One thing that was done to a rule, and by what."""

    effect: Literal["enabled", "disabled", "silent", "action", "modified", "threshold", "rejected"]
    sentence: str
    file: str | None = Field(default=None, description="A source's file, or a tuning file.")
    line: int | None = None
    text: str | None = Field(default=None, description="That line of a tuning file.")
    adjustment: int | None = None
    flowbit: str | None = None
    needed_by: RuleId | None = Field(default=None, description="A rule that tests `flowbit`.")


class Rule(BaseModel):
    gid: int
    sid: int
    rev: int
    message: str
    text: str = Field(description="As tuned.")
    action: str
    state: RuleState
    why: str = Field(description="What decided its state.")
    origin: RuleOrigin
    source: str
    source_name: str
    category: str
    classtype: str | None
    hits: int = Field(description="Its alerts, on all live sensors.")
    cpu_seconds: float
    last_hit: datetime | None


class RuleDetail(Rule):
    original_text: str = Field(description="As its source has it.")
    metadata: list[str]
    checks: int
    reasons: list[Reason] = Field(description="In the order in which they took effect.")


class RulePage(Page[Rule]):
    pass


class FacetValue(BaseModel):
    value: str
    label: str
    rules: int


class RuleFacets(BaseModel):
    """The rules that match, counted by each filter's values as if that filter were not set."""

    state: list[FacetValue]
    source: list[FacetValue]
    category: list[FacetValue]
    classtype: list[FacetValue]
    action: list[FacetValue]
    metadata: list[FacetValue] = Field(description="The commonest among the rules that match.")


class RuleText(BaseModel):
    text: str = Field(description="Any number of rules, as in a `.rules` file.")


class NewRules(RuleText):
    skip_invalid: bool | None = Field(
        None,
        description="If false, one refused rule refuses them all. Otherwise the good rules are "
        "stored and the refused ones listed.",
    )


class RuleFix(BaseModel):
    """Replaces `length` characters, from the fault's column, with `text`."""

    length: int
    text: str


class RuleFault(BaseModel):
    """Why a rule was refused. Line and column count from 1, and point at the faulty word."""

    file: str | None = Field(description="The uploaded file, or a path inside the archive.")
    line: int
    column: int
    message: str
    fix: RuleFix | None = None


class RuleWarning(BaseModel):
    line: int
    column: int
    code: str | None = Field(description="Such as `no_fast_pattern`.")
    message: str


class RuleValidation(BaseModel):
    valid: bool
    errors: list[RuleFault]
    warnings: list[RuleWarning]


class RuleChanges(BaseModel):
    added: int
    replaced: int = Field(description="Rules that took the place of one with the same gid and sid.")
    unchanged: int
    commented: int = Field(description="Rules that are commented out, and so were left out.")
    errors: list[RuleFault]
    ruleset: int = Field(description="The number of the ruleset that holds them.")


class RulesProblem(Problem):
    errors: list[RuleFault] = Field(default=[])
