from typing import Literal

from pydantic import BaseModel, Field


class StoreState(BaseModel):
    kind: Literal["embedded", "elasticsearch"]
    error: str | None = Field(description="Why it cannot be used now.")


class KafkaState(BaseModel):
    topic: str
    backlog: int | None = Field(description="Messages that no indexer has committed yet.")
    dead_letters: int | None = Field(description="Messages that wait for `linsang replay`.")
    error: str | None = Field(description="Why the numbers are unknown.")


class PipelineState(BaseModel):
    store: StoreState
    kafka: KafkaState | None = Field(description="Null unless the server was given `--kafka`.")
