from typing import Annotated

from fastapi import APIRouter, Query

from linsang.accounts.callers import Admin
from linsang.audit.schemas import AuditPage, Outcome
from linsang.audit.service import AuditLog
from linsang.paging import Cursor, Limit
from linsang.routing import provided

router = APIRouter(tags=["audit"])


@router.get("/audit")
def list_audit_entries(
    _: Admin,
    log: Annotated[AuditLog, provided(AuditLog)],
    q: Annotated[str, Query(max_length=500, description="Words that an entry must hold.")] = "",
    outcome: Outcome | None = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> AuditPage:
    """Changing requests and sign-ins, newest first."""
    return log.page(q, outcome, limit, cursor)
