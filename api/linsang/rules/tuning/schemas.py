from datetime import datetime
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from linsang.paging import Page
from linsang.rules.rulesets.schemas import Deployment
from linsang.rules.schemas import RuleFilter, RuleId, RuleTraits
from linsang.rules.tuning.adjustments import Change, Note
from linsang.rules.tuning.conf import TuningFile
from linsang_ingest.agent.settings import NAME_PATTERN
from linsang_ingest.engine.ruleset import VARIABLE_PATTERN


class TuningLine(BaseModel):
    number: int
    text: str
    rules: int = Field(description="How many rules it applies to.")
    problem: str | None = Field(description="Why it is not applied.")


class TuningFileReport(BaseModel):
    name: TuningFile
    text: str
    lines: list[TuningLine] = Field(description="All but comments and empty lines.")


class TuningFilePage(Page[TuningFileReport]):
    pass


class TuningTexts(BaseModel):
    files: dict[TuningFile, str] = Field(
        description="Each takes the place of the file of its name. The others stay."
    )


class LineProblem(BaseModel):
    file: TuningFile
    line: int
    message: str


class TuningDeployment(Deployment):
    problems: list[LineProblem] = Field(description="The lines that are not applied.")


class NewAdjustment(BaseModel):
    change: Change
    rules: list[RuleId] | None = Field(default=None, min_length=1)
    matching: RuleFilter | None = Field(
        default=None,
        description="In place of `rules`. Without a state, action, hits or cost in it, it also "
        "takes in rules that come later.",
    )
    note: Note = ""

    @model_validator(mode="after")
    def _one_selection(self) -> Self:
        if (self.rules is None) == (self.matching is None):
            raise ValueError("Give either `rules` or `matching`")
        return self


class AdjustmentReport(BaseModel):
    id: int
    change: Change
    description: str
    rules: int = Field(description="How many rules it applies to now.")
    first_rules: list[RuleId] = Field(description="Up to ten of those that it names.")
    matching: RuleTraits | None = Field(description="Its filter, if it takes in later rules.")
    note: str
    author: str
    created_at: datetime


class AdjustmentPage(Page[AdjustmentReport]):
    pass


class AdjustmentDeployment(Deployment):
    adjustment: AdjustmentReport
    silent: int = Field(description="Of its rules, those kept running for their flowbits.")


VariableValues = dict[
    Annotated[str, Field(pattern=VARIABLE_PATTERN)], Annotated[str, Field(max_length=100_000)]
]


class VariableSettings(BaseModel):
    """Values are written as in `suricata.yaml`, or as a list with commas or spaces."""

    address_groups: VariableValues = {}
    port_groups: VariableValues = {}
    sensors: dict[Annotated[str, Field(pattern=NAME_PATTERN)], VariableValues] = Field(
        default={}, description="By a sensor's name, the values that differ there."
    )


class VariableReport(VariableSettings):
    """What has been set, and the defaults of the rest."""

    default_address_groups: dict[str, str]
    default_port_groups: dict[str, str]
