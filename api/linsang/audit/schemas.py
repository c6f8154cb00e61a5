from datetime import datetime
from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field

from linsang.accounts.roles import Credential
from linsang.paging import Page


class Outcome(StrEnum):
    DONE = "done"
    DENIED = "denied"
    FAILED = "failed"


class AuditEntry(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    time: datetime
    actor: str | None = Field(description="A user or a token. Null if the caller was not known.")
    credential: Credential | None
    address: str | None
    action: str = Field(description="The route's `operationId`.")
    subject: str | None = Field(description="What was acted on, where the path does not say.")
    request: str | None = Field(description="The method and the path.")
    status: int | None
    outcome: Outcome = Field(description="`denied` is 401, 403 or 429; `failed` any other error.")


class AuditPage(Page[AuditEntry]):
    pass
