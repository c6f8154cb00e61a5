from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

StageName = Literal["sensor", "spool", "kafka", "indexer", "store", "disk"]


class Health(BaseModel):
    status: Literal["ok"]
    version: str


class Stage(BaseModel):
    name: StageName
    state: Literal["ok", "waiting", "failing"] = Field(
        description="`waiting`: held up by a later stage."
    )
    sentence: str
    backlog: int | None = Field(
        default=None, description="Bytes for the spool; messages for Kafka and the indexer."
    )


class Stages(BaseModel):
    failing: StageName | None = Field(description="The last that fails, which holds up the others.")
    summary: str = Field(description="What is wrong, and what waits because of it.")
    stages: list[Stage] = Field(description="In the order in which an event passes them.")


class Bottleneck(BaseModel):
    state: Literal["ok", "warning", "failing"] = Field(
        description="`warning`: nothing is being lost at a stage, but look at it soon."
    )
    stage: StageName | None
    sentence: str = Field(description="What holds the appliance back, or that nothing does.")
    advice: str | None = Field(description="What to do about it.")


class BacklogSample(BaseModel):
    time: datetime
    messages: int
    lag_seconds: float = Field(description="How long the oldest has been seen to wait.")


class BacklogHistory(BaseModel):
    interval: int = Field(description="Seconds between samples. A longer step is a gap.")
    samples: list[BacklogSample] | None = Field(description="Oldest first. Null without Kafka.")
