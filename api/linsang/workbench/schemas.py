from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from linsang.paging import Page
from linsang.uploads import label
from linsang_ingest.engine.backtesting import Hit, HostHits
from linsang_ingest.engine.keywords import Keyword

Number = Annotated[int, Field(ge=0, lt=2**32)]
FlowId = Annotated[int, Field(ge=0, lt=2**63)]
Key = Annotated[int, Field(ge=0, lt=2**63)]


class RuleLanguage(BaseModel):
    keywords: list[Keyword]
    variables: dict[str, str] = Field(description="The address and port groups, without the `$`.")
    free_sid: int = Field(description="The next one for a local rule.")


class RuleChoice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str | None = Field(
        None, description="Rules, which take the place of any that have their sids."
    )
    sid: Number | None = Field(
        None, description="Which rule of `text`, by default the last. Alone, a stored rule."
    )
    gid: Number | None = Field(None, description="By default 1.")


class RuleName(BaseModel):
    gid: int
    sid: int


class Question(RuleChoice):
    investigation: str | None = None
    flow_id: FlowId | None = Field(
        None, description="One flow of the investigation, or without one, a live flow."
    )
    test: Key | None = Field(None, description="A rule's test, in place of the two above.")
    limit: int | None = Field(
        None, ge=0, le=1000, description="The most flows to list for each stop; by default 100."
    )


class TextSpan(BaseModel):
    """A stretch of `Explanation.text`. All count from 1, and the end is just after it."""

    line: int
    column: int
    end_line: int
    end_column: int


class Suggestion(BaseModel):
    """A change to the rule that is meant to get this flow past the failed condition."""

    title: str
    span: TextSpan
    text: str


class FlowTrace(BaseModel):
    """The rule's best try in one flow. Source and destination are those of the packet tried."""

    flow_id: int | None = Field(description="Null for the packets that have no flow.")
    matched: bool = Field(description="It alerted.")
    failed_keyword: str | None = Field(
        description="An option's keyword; `protocol`, `flow`, `source address`, `destination port` "
        "and the like; or what kept a match back: `threshold`, `suppression`, `pass`, `noalert` or "
        "`packet-alert-max`."
    )
    failed_option: str | None = Field(description="As the rule has it.")
    stop: int | None = Field(description="Its position in `stops`, unless it matched.")
    sentence: str = Field(description="What happened. Code stands between backticks.")
    hint: str | None
    suggestion: Suggestion | None
    related: list[RuleName] = Field(description="Rules that set its flowbit, or passed the flow.")
    suppression: int | None = Field(description="The id of the one that hid its alert.")
    failed_span: TextSpan | None
    passed_spans: list[TextSpan] = Field(description="The conditions that are known to have held.")
    timestamp: str | None
    src_ip: str | None
    src_port: int | None
    dest_ip: str | None
    dest_port: int | None
    proto: str | None
    app_proto: str | None
    direction: str | None
    buffer: str | None = Field(description="Its name. It is shown as the rule saw it.")
    bytes: str | None = Field(description="The buffer's start, in Base64.")
    bytes_printable: str | None
    size: int | None = Field(description="Of the whole buffer.")
    offset: int = Field(description="Where the buffer starts in a long body.")
    ranges: list[list[int]] = Field(description="What did match in `bytes`, as `[start, end]`.")
    near: list[int] | None = Field(description="What comes nearest to the failed content.")


class Stop(BaseModel):
    """A condition at which flows stopped."""

    label: str
    span: TextSpan | None
    flows: int


class Remark(BaseModel):
    code: Literal[
        "off", "not_deployed", "differs", "home_net", "no_alert", "one_flow", "sensor_behind"
    ]
    message: str


class Explanation(RuleName):
    matched: bool = Field(description="It alerted on some flow.")
    summary: str
    remarks: list[Remark] = Field(description="Causes that lie outside the rule's text.")
    text: str = Field(description="What was given, or the stored rule.")
    ruleset: int = Field(description="The one that it ran beside.")
    flows_tried: int = Field(description="Those of the rule's protocol.")
    flows_matched: int
    complete: bool = Field(description="If not, the counts are of the nearest 1,000 flows.")
    protocols: dict[str, int] = Field(description="The flows of each application protocol.")
    stops: list[Stop] = Field(description="The furthest first.")
    flows: list[FlowTrace] = Field(description="Matches, and then the nearest misses first.")


class Expectation(StrEnum):
    MATCH = "match"
    NO_MATCH = "no_match"


class NewRuleTest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sid: Number = Field(description="The rule need not be deployed yet.")
    gid: Number | None = Field(None, description="By default 1.")
    expect: Expectation
    investigation: str | None = None
    flow_id: FlowId | None = Field(
        None, description="One flow of the investigation, or without one, a live flow."
    )
    name: Annotated[str, AfterValidator(label)] | None = None


class RuleTest(RuleName):
    model_config = ConfigDict(from_attributes=True)

    id: int
    name: str
    expect: Expectation
    enforced: bool = Field(description="If not, its failure stops no deploy.")
    home_net: str | None = Field(description="What `HOME_NET` is while it runs.")
    size: int = Field(description="Of its packets, in bytes.")
    created_at: datetime
    created_by: str


class RuleTestPage(Page[RuleTest]):
    pass


class RuleTestChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    enforced: bool


class RuleTestResult(BaseModel):
    test: RuleTest
    passed: bool
    sentence: str


class RuleTestRun(BaseModel):
    passed: bool
    results: list[RuleTestResult]


class NewBacktest(RuleChoice):
    feed: Key | None = Field(None, description="In place of a rule: preview this feed's update.")
    investigations: list[str] = Field(default=[], max_length=100)
    sensors: list[str] = Field(default=[], max_length=100)
    start: str | None = Field(None, alias="from", description="For the sensors. ISO 8601.")
    end: str | None = Field(None, alias="to")

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if not (self.investigations or self.sensors):
            raise ValueError("name some `investigations` or `sensors` to test on")
        if self.feed is not None and not (self.text is None and self.sid is None):
            raise ValueError("give a rule or a `feed`, and not both")
        return self


class BacktestState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class TestedTraffic(BaseModel):
    """An investigation or a sensor, and what was found there. Its figures are 0 until `done`."""

    name: str
    investigation: str | None = None
    sensor: str | None = None
    done: bool = False
    problem: str | None = Field(default=None, description="Why it was left out, or is in doubt.")
    packets: int = 0
    bytes: int = 0
    flows: int = 0
    first_packet: datetime | None = None
    last_packet: datetime | None = None
    alerts: int = 0
    sources: int = Field(default=0, description="How many addresses are in an alert as its source.")
    destinations: int = 0


class BacktestHit(Hit):
    investigation: str | None
    sensor: str | None


class RuleCost(BaseModel):
    checks: int = Field(description="How often a rule got past the prefilter, and was tried.")
    matches: int
    cpu_seconds: float


class AlertChange(RuleName):
    message: str
    before: int
    after: int


class FeedEffect(BaseModel):
    """How the alerts would differ, counted rule by rule in each investigation and sensor."""

    gained: int
    lost: int
    cost_before: RuleCost
    rules: list[AlertChange] = Field(description="The largest change first.")


class Backtest(BaseModel):
    """Its figures grow as each investigation and sensor is done."""

    id: str
    state: BacktestState
    progress: float = Field(description="From 0 to 1.")
    error: str | None
    created_at: datetime
    created_by: str
    ruleset: int = Field(description="The one that it builds on.")
    rule: RuleName | None
    text: str | None
    feed: int | None
    traffic: list[TestedTraffic]
    alerts: int
    cost: RuleCost
    sources: list[HostHits] = Field(description="Those with the most alerts.")
    destinations: list[HostHits]
    samples: list[BacktestHit] = Field(description="The first alerts.")
    effect: FeedEffect | None = Field(description="For a feed.")
