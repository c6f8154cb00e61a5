from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter

from linsang.accounts.callers import Admin, Viewer
from linsang.paging import Cursor, Limit
from linsang.routing import bodies_up_to, provided
from linsang.rule_stats.schemas import CostOrder, LiveCostPage
from linsang.rule_stats.service import RuleStats

router = APIRouter(prefix="/rule-stats", tags=["rule-stats"], route_class=bodies_up_to(10_000))

Service = Annotated[RuleStats, provided(RuleStats)]


@router.get("")
def list_rule_stats(
    _: Viewer,
    stats: Service,
    sort: CostOrder = CostOrder.CPU,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> LiveCostPage:
    """The rules that the live sensors have tried, dearest first."""
    return stats.page(sort, limit, cursor)


@router.delete("", status_code=HTTPStatus.NO_CONTENT)
def reset_rule_stats(_: Admin, stats: Service) -> None:
    """Counts every rule from zero again. Suppressions keep their hits."""
    stats.reset()
