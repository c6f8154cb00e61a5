"""Takes and undoes actions."""

from http import HTTPStatus

from sqlalchemy import select

from linsang.accounts.roles import Caller, Role
from linsang.database import Database
from linsang.events import marks
from linsang.events.periods import parse_period
from linsang.events.service import Events
from linsang.listing import newest_first
from linsang.problems import ProblemError
from linsang.triage import evidence
from linsang.triage.inbox import Inbox, key_of, narrowed
from linsang.triage.models import ActionRow, TargetRow
from linsang.triage.schemas import (
    ActionKind,
    AlertGroup,
    AlertState,
    Matching,
    NewAction,
    TriageAction,
    TriageActionPage,
)
from linsang.triage.standing import KEY_FIELDS, Key, Standing, among, only
from linsang_ingest.stores import Selection, Store

_MOST_GROUPS = 10_000
_MOST_ESCALATED = 100
_SNAPSHOT = {"sid", "src_ip", "dest_ip", "signature", "severity", "count", "first", "last"}


class Triage:
    def __init__(
        self,
        database: Database,
        store: Store,
        events: Events,
        inbox: Inbox,
        packets: evidence.Packets,
    ) -> None:
        self._database = database
        self._store = store
        self._events = events
        self._inbox = inbox
        self._packets = packets

    def act(self, new: NewAction, actor: str) -> TriageAction:
        matching = new.matching or Matching.model_validate({})
        period = parse_period(matching.start, matching.end)
        selection = self._events.select(matching.q, new.investigation, *period)
        space = selection.investigation
        standing = self._inbox.standing(space, marks.read(new.mark) if new.mark else None)
        action = ActionRow(
            investigation=space,
            kind=new.kind,
            actor=actor,
            comment=new.comment or None,
            mark=standing.now,
        )
        groups: list[AlertGroup] = []
        if new.matching and new.kind is ActionKind.ARCHIVE and matching.state is AlertState.INBOX:
            self._describe_sweep(action, standing, selection, matching.q)
        else:
            groups = self._targets(new, standing, selection, matching.state)
            action.groups, action.alerts = len(groups), sum(group.count for group in groups)
        if not action.groups:
            what = "escalated group" if new.kind is ActionKind.RESOLVE else "alert"
            raise ProblemError(HTTPStatus.NOT_FOUND, f"No {what} matches, so nothing was done.")

        copier = evidence.Copier(self._store, self._packets)
        copies = [
            copier.copy(narrowed(Selection(space), standing.alerts, only(key_of(group))))
            for group in (groups if new.kind is ActionKind.ESCALATE else ())
        ]
        with self._database.write() as db:
            db.add(action)
            db.flush()
            targets = [
                TargetRow(action=action.id, **g.model_dump(include=_SNAPSHOT)) for g in groups
            ]
            db.add_all(targets)
            db.flush()
            for copy, target in zip(copies, targets, strict=False):
                copy.target = target.id
                db.add(copy)
        return TriageAction.model_validate(action)

    def undo(self, id: int, caller: Caller) -> TriageAction:
        with self._database.write() as db:
            action = db.get(ActionRow, id)
            if action is None:
                raise ProblemError(
                    HTTPStatus.NOT_FOUND, f"There is no action {id}. It may be undone already."
                )
            # Undoing leaves no trace here, and takes comments and evidence with it.
            if action.actor != caller.name and not caller.role.includes(Role.ADMIN):
                raise ProblemError(
                    HTTPStatus.FORBIDDEN,
                    f"Only {action.actor} or an admin can undo this. You can restore the group.",
                )
            db.delete(action)
        return TriageAction.model_validate(action)

    def actions(
        self, investigation: str | None, limit: int, cursor: str | None
    ) -> TriageActionPage:
        rows = select(ActionRow).filter_by(investigation=self._events.space(investigation))
        with self._database.read() as db:
            total, found, following = newest_first(db, rows, ActionRow.id, limit, cursor)
        items = [TriageAction.model_validate(row) for row in found]
        return TriageActionPage(total=total, items=items, next=following)

    def packets(self, id: int) -> bytes:
        with self._database.read() as db:
            return evidence.packets(db, id)

    def _describe_sweep(
        self, action: ActionRow, standing: Standing, selection: Selection, query: str
    ) -> None:
        waiting = standing.condition(AlertState.INBOX, selection.start, selection.end)
        chosen = narrowed(selection, waiting)
        action.query = query
        action.alerts, action.start, action.end = self._inbox.extent(chosen)
        action.groups = self._store.group(chosen, KEY_FIELDS, limit=0).total
        if selection.investigation:
            fired = self._store.top(chosen, KEY_FIELDS[:1], action.groups or 1)
            action.sids = [int(sid) for sid, _ in fired.values]

    def _targets(
        self, new: NewAction, standing: Standing, selection: Selection, state: AlertState
    ) -> list[AlertGroup]:
        """Each group whole, whatever query and period it was found by."""
        most = _MOST_ESCALATED if new.kind is ActionKind.ESCALATE else _MOST_GROUPS
        keys: list[Key]
        if new.groups:
            keys = list(dict.fromkeys((key.sid, key.src_ip, key.dest_ip) for key in new.groups))
        elif state is AlertState.ESCALATED:
            keys = list(map(key_of, self._inbox.escalated(standing, selection)))
        else:
            chosen = narrowed(selection, standing.condition(state, selection.start, selection.end))
            keys = list(map(key_of, self._inbox.groups(chosen, most + 1)))
        if len(keys) > most:
            raise ProblemError(
                HTTPStatus.UNPROCESSABLE_ENTITY,
                f"That is over {most:,} groups, the most to {new.kind} at once. Narrow the search.",
            )
        # Retention may have left nothing of an escalated group but its copy.
        found = {
            key: AlertGroup.model_validate(standing.escalated[key][1])
            for key in keys
            if key in standing.escalated and new.kind is not ActionKind.ESCALATE
        }
        if keys and new.kind is not ActionKind.RESOLVE:
            these = only(keys[0]) if len(keys) == 1 else among(keys)
            whole = narrowed(Selection(selection.investigation), standing.alerts, these)
            found |= {key_of(group): group for group in self._inbox.groups(whole, most)}
        return list(found.values())
