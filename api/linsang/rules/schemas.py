from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field

from linsang.paging import Page
from linsang.problems import Problem


class RuleOrigin(StrEnum):
    STARTER = "starter"
    LOCAL = "local"


class Rule(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    gid: int
    sid: int
    rev: int
    message: str
    text: str
    origin: RuleOrigin
    created_at: datetime


class RulePage(Page[Rule]):
    pass


class RuleText(BaseModel):
    text: str = Field(description="Any number of rules, as in a `.rules` file.")


class NewRules(RuleText):
    skip_invalid: bool | None = Field(
        None,
        description="If false, one refused rule refuses them all. Otherwise the good rules are "
        "stored and the refused ones listed.",
    )


class RuleFault(BaseModel):
    """Why a rule was refused. Line and column count from 1, and point at the faulty word."""

    file: str | None = Field(description="The uploaded file, or a path inside the archive.")
    line: int
    column: int
    message: str


class RuleValidation(BaseModel):
    valid: bool
    errors: list[RuleFault]


class RuleChanges(BaseModel):
    added: int
    replaced: int = Field(description="Rules that took the place of one with the same gid and sid.")
    unchanged: int
    commented: int = Field(description="Rules that are commented out, and so were left out.")
    errors: list[RuleFault]


class RulesProblem(Problem):
    errors: list[RuleFault] = Field(default=[])
