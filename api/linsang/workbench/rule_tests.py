"""Captures that are kept as a rule's tests."""

from http import HTTPStatus
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from linsang.accounts.roles import Caller
from linsang.database import Database
from linsang.flows.schemas import Flow
from linsang.flows.summary import summarise
from linsang.listing import newest_first
from linsang.problems import ProblemError
from linsang.workbench.keeping import Shelf
from linsang.workbench.models import RuleTestRow
from linsang.workbench.schemas import NewRuleTest, RuleTest, RuleTestPage
from linsang.workbench.specimens import Specimen, Specimens


class RuleTests:
    def __init__(self, database: Database, shelf: Shelf, specimens: Specimens) -> None:
        self._database = database
        self._shelf = shelf
        self._specimens = specimens
        shelf.keep_only({test.id for test in self.all()})

    def add(self, new: NewRuleTest, caller: Caller) -> RuleTest:
        with self._specimens.folder.workspace() as workspace:
            name, home_net, captures = self._gather(new, workspace)
            row = RuleTestRow(
                gid=1 if new.gid is None else new.gid,
                sid=new.sid,
                name=new.name or name,
                expect=new.expect,
                home_net=home_net,
                size=Shelf.prepare(captures, workspace / "test"),
                created_by=caller.name,
            )
            with self._database.write() as db:
                db.add(row)
                db.flush()
                self._shelf.put(row.id, workspace / "test")
        return RuleTest.model_validate(row)

    def all(self) -> list[RuleTest]:
        with self._database.read() as db:
            rows = db.scalars(select(RuleTestRow).order_by(RuleTestRow.id))
            return [RuleTest.model_validate(row) for row in rows]

    def page(self, gid: int, sid: int | None, limit: int, cursor: str | None) -> RuleTestPage:
        rows = select(RuleTestRow)
        if sid is not None:
            rows = rows.filter_by(gid=gid, sid=sid)
        with self._database.read() as db:
            total, found, following = newest_first(db, rows, RuleTestRow.id, limit, cursor)
        items = [RuleTest.model_validate(row) for row in found]
        return RuleTestPage(total=total, items=items, next=following)

    def get(self, id: int) -> RuleTest:
        with self._database.read() as db:
            return RuleTest.model_validate(_find(db, id))

    def specimen(self, test: RuleTest) -> Specimen:
        return Specimen(self._shelf.captures(test.id), home_net=test.home_net)

    def enforce(self, id: int, enforced: bool) -> RuleTest:
        with self._database.write() as db:
            row = _find(db, id)
            row.enforced = enforced
        return RuleTest.model_validate(row)

    def delete(self, id: int) -> RuleTest:
        with self._database.write() as db:
            db.delete(row := _find(db, id))
        self._shelf.remove(id)
        return RuleTest.model_validate(row)

    def _gather(self, new: NewRuleTest, workspace: Path) -> tuple[str, str | None, list[Path]]:
        """A name for the packets, the `HOME_NET` that they were seen under, and their files."""
        specimens = self._specimens
        if not new.investigation:
            flow = specimens.live_flow(new.flow_id)
            capture = specimens.extract(None, flow, workspace)
            home_net = specimens.subjects.newest(flow.sensor).address_groups.get("HOME_NET")
            return f"{_ends(flow)} at {flow.sensor}", home_net, [capture]
        found, _ = specimens.investigation(new.investigation)
        if new.flow_id is None:
            segments = specimens.folder.evidence(found.id).glob("packets/*.pcap")
            return found.name, found.home_net, list(segments)
        flow = summarise(specimens.store, found.id, new.flow_id)
        capture = specimens.extract(found.id, flow, workspace)
        return f"{_ends(flow)} in {found.name}", found.home_net, [capture]


def _ends(flow: Flow) -> str:
    def end(address: str | None, port: int | None) -> str:
        if port is None:
            return str(address)
        return f"[{address}]:{port}" if ":" in str(address) else f"{address}:{port}"

    return f"{end(flow.src_ip, flow.src_port)} → {end(flow.dest_ip, flow.dest_port)}"


def _find(db: Session, id: int) -> RuleTestRow:
    if (row := db.get(RuleTestRow, id)) is None:
        raise ProblemError(HTTPStatus.NOT_FOUND, "There is no such test.")
    return row
