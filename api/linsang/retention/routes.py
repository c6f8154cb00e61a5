from typing import Annotated

from fastapi import APIRouter

from linsang.accounts.callers import Viewer
from linsang.retention.schemas import Storage
from linsang.retention.service import Retention
from linsang.routing import provided

router = APIRouter(tags=["storage"])


@router.get("/storage")
def get_storage(_: Viewer, retention: Annotated[Retention, provided(Retention)]) -> Storage:
    """What takes room, how much is left, and what retention has removed."""
    return retention.storage()
