from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from linsang import uploads
from linsang.accounts.callers import Analyst, Viewer
from linsang.data_folder import DataFolder
from linsang.paging import Cursor, Limit
from linsang.problems import documented
from linsang.routing import bodies_up_to, provided
from linsang.rules.schemas import (
    NewRules,
    RuleChanges,
    RuleDetail,
    RuleFacets,
    RuleFilter,
    RuleOrder,
    RulePage,
    RulesProblem,
    RuleText,
    RuleValidation,
)
from linsang.rules.search import RuleSearch
from linsang.rules.service import Rules

_MAX_BODY = 128_000_000
_REFUSED: dict[int | str, dict[str, Any]] = {
    HTTPStatus.UNPROCESSABLE_ENTITY.value: documented("Nothing was stored.", RulesProblem)
}

router = APIRouter(prefix="/rules", tags=["rules"], route_class=bodies_up_to(_MAX_BODY))

Service = Annotated[Rules, provided(Rules)]
Search = Annotated[RuleSearch, provided(RuleSearch)]
Sid = Annotated[int, Path(ge=0, lt=2**32)]
Gid = Annotated[int, Query(ge=0, lt=2**32)]


@router.post("", status_code=HTTPStatus.CREATED, responses=_REFUSED)
def add_rules(caller: Analyst, rules: Service, new: NewRules) -> RuleChanges:
    """Adds local rules, and deploys them. The engine checks each one first."""
    return rules.add_text(new.text, caller.name, all_or_nothing=new.skip_invalid is False)


@router.post(
    "/import",
    status_code=HTTPStatus.CREATED,
    responses=_REFUSED,
    openapi_extra=uploads.REQUEST_BODY,
)
async def import_rules(
    caller: Analyst,
    rules: Service,
    folder: Annotated[DataFolder, provided(DataFolder)],
    request: Request,
) -> RuleChanges:
    """Adds, as local rules, those of a `.rules` file, gzipped or not, or of a tar or zip."""
    async with uploads.receive(request, folder.scratch, _MAX_BODY) as upload:
        return await run_in_threadpool(rules.add_upload, upload, caller.name)


@router.post("/validate")
def validate_rules(_: Analyst, rules: Service, draft: RuleText) -> RuleValidation:
    """Has the engine check rules, and stores nothing."""
    return rules.validate(draft.text)


class _Listing(RuleFilter):
    sort: RuleOrder = Field(default=RuleOrder.SID, description="Hits and cost are highest first.")
    limit: Limit = 100
    cursor: Cursor = None


@router.get("")
def list_rules(_: Viewer, search: Search, wanted: Annotated[_Listing, Query()]) -> RulePage:
    """The rules of every source, whether or not they run."""
    return search.page(wanted, wanted.sort, wanted.limit, wanted.cursor)


@router.get("/facets")
def count_rules(_: Viewer, search: Search, wanted: Annotated[RuleFilter, Query()]) -> RuleFacets:
    """The values that the filters can take, and how many rules have each."""
    return search.facets(wanted)


@router.get("/{sid}")
def get_rule(_: Viewer, search: Search, sid: Sid, gid: Gid = 1) -> RuleDetail:
    """The rule that holds this gid and sid, and why it is on or off."""
    return search.get(gid, sid)


@router.delete("/{sid}", status_code=HTTPStatus.NO_CONTENT)
def delete_rule(caller: Analyst, rules: Service, sid: Sid, gid: Gid = 1) -> None:
    """Deletes a local rule. A rule that it had replaced comes back."""
    rules.delete(gid, sid, caller.name)
