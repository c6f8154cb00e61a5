from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from linsang.paging import Page


class NewSearch(BaseModel):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)] = (
        Field(description="No other saved search may have it.")
    )
    query: Annotated[str, StringConstraints(strip_whitespace=True)]
    columns: list[str] = Field([], max_length=50, description="Fields for the console to show.")


class SavedSearch(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: int
    name: str
    query: str
    columns: list[str]
    created_at: datetime
    created_by: str


class SavedSearchPage(Page[SavedSearch]):
    pass
