from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request
from starlette.concurrency import run_in_threadpool

from linsang import uploads
from linsang.accounts.callers import Analyst, Viewer
from linsang.data_folder import DataFolder
from linsang.paging import Cursor, Limit
from linsang.problems import documented
from linsang.routing import bodies_up_to, provided
from linsang.rules.schemas import (
    NewRules,
    Rule,
    RuleChanges,
    RuleOrigin,
    RulePage,
    RulesProblem,
    RuleText,
    RuleValidation,
)
from linsang.rules.service import Rules

_MAX_BODY = 128_000_000
_REFUSED: dict[int | str, dict[str, Any]] = {
    HTTPStatus.UNPROCESSABLE_ENTITY.value: documented("Nothing was stored.", RulesProblem)
}

router = APIRouter(prefix="/rules", tags=["rules"], route_class=bodies_up_to(_MAX_BODY))

Service = Annotated[Rules, provided(Rules)]
Sid = Annotated[int, Path(ge=0, lt=2**32)]
Gid = Annotated[int, Query(ge=0, lt=2**32)]


@router.post("", status_code=HTTPStatus.CREATED, responses=_REFUSED)
def add_rules(_: Analyst, rules: Service, new: NewRules) -> RuleChanges:
    """Adds local rules, which the next analysis uses. The engine checks each one first."""
    return rules.add_text(new.text, all_or_nothing=new.skip_invalid is False)


@router.post(
    "/import",
    status_code=HTTPStatus.CREATED,
    responses=_REFUSED,
    openapi_extra=uploads.REQUEST_BODY,
)
async def import_rules(
    _: Analyst,
    rules: Service,
    folder: Annotated[DataFolder, provided(DataFolder)],
    request: Request,
) -> RuleChanges:
    """Adds the rules of a `.rules` file, gzipped or not, or of a tar or zip archive."""
    async with uploads.receive(request, folder.scratch, _MAX_BODY) as upload:
        return await run_in_threadpool(rules.add_upload, upload)


@router.post("/validate")
def validate_rules(_: Analyst, rules: Service, draft: RuleText) -> RuleValidation:
    """Has the engine check rules, and stores nothing."""
    return rules.validate(draft.text)


@router.get("")
def list_rules(
    _: Viewer,
    rules: Service,
    q: Annotated[
        str, Query(max_length=1000, description="Words that the rule's text must all hold.")
    ] = "",
    origin: RuleOrigin | None = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> RulePage:
    """The rules in use, by sid."""
    return rules.page(q, origin, limit, cursor)


@router.get("/{sid}")
def get_rule(_: Viewer, rules: Service, sid: Sid, gid: Gid = 1) -> Rule:
    """The rule in use under this gid and sid."""
    return rules.get(gid, sid)


@router.delete("/{sid}", status_code=HTTPStatus.NO_CONTENT)
def delete_rule(_: Analyst, rules: Service, sid: Sid, gid: Gid = 1) -> None:
    """Deletes a local rule. A starter rule that it had replaced comes back."""
    rules.delete(gid, sid)
