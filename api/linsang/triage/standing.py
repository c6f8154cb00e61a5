"""Where each alert stands, as conditions for the store. It follows from the actions, in order.

No event is ever changed. An action covers the alerts that had arrived by its mark, so a later one
is in the inbox, whatever time it bears.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.orm import Session

from linsang.triage.models import ActionRow, TargetRow
from linsang.triage.schemas import ActionKind, AlertState
from linsang_ingest import addresses, times
from linsang_ingest.fields import FIELDS, named
from linsang_ingest.query import parse
from linsang_ingest.query.tree import And, Arrived, Between, Condition, Listed, Mark, Not, Or

Key = tuple[int | None, str | None, str | None]
KEY_FIELDS = named("alert.signature_id", "src_ip", "dest_ip")

# These sids are allocated to the rules that turn an engine's decoder and stream events into alerts.
ALERTS = parse("event_type:alert -sid:[2200000 TO 2299999]")


def among(keys: Iterable[Key]) -> Condition:
    return Listed(KEY_FIELDS, dict.fromkeys(map(_numbers, keys)))


def only(key: Key) -> Condition:
    """The same as `among` for one key, in terms that a store can skip data by."""
    return And(
        tuple(
            Not(Between(part, None, None)) if n is None else Between(part, n, n)
            for part, n in zip(KEY_FIELDS, _numbers(key), strict=True)
        )
    )


def _numbers(key: Key) -> tuple[int | None, ...]:
    sid, *sides = key
    return sid, *(None if side is None else addresses.bounds(side)[0] for side in sides)


@dataclass
class Standing:
    now: Mark | None
    """Later arrivals are left out of everything. `None` in an investigation."""
    escalated: dict[Key, tuple[ActionRow, TargetRow]] = field(default_factory=dict)
    comments: Counter[Key] = field(default_factory=Counter)
    sweeps: list[ActionRow] = field(default_factory=list)
    """Each "archive all that match"."""
    _marked: dict[Key, list[tuple[ActionRow, TargetRow]]] = field(default_factory=dict)
    _restored: dict[Key, int] = field(default_factory=dict)

    @classmethod
    def read(cls, db: Session, investigation: str | None, now: Mark | None) -> "Standing":
        standing = cls(now)
        for action, target in db.execute(
            select(ActionRow, TargetRow)
            .outerjoin(TargetRow)
            .where(ActionRow.investigation == investigation)
            .order_by(ActionRow.id)
        ):
            if target is None:
                standing.sweeps.append(action)
            else:
                standing._apply(action, target)
        return standing

    def _apply(self, action: ActionRow, target: TargetRow) -> None:
        key = target.sid, target.src_ip, target.dest_ip
        self.comments[key] += bool(action.comment)
        if action.kind in (ActionKind.ARCHIVE, ActionKind.ESCALATE):
            self._marked.setdefault(key, []).append((action, target))
        if action.kind is ActionKind.ESCALATE:
            self.escalated[key] = action, target
        if action.kind in (ActionKind.RESOLVE, ActionKind.RESTORE):
            self.escalated.pop(key, None)
        if action.kind is ActionKind.RESTORE:
            self._marked.pop(key, None)
            self._restored[key] = action.id

    @property
    def alerts(self) -> Condition:
        return ALERTS if self.now is None else And((ALERTS, Arrived(self.now)))

    def condition(self, state: AlertState, start: int, end: int) -> Condition:
        """The alerts in a state. Actions that cover nothing in the period are left out."""
        handled = Or((self._groups(start), *self._sweeps(start, end)))
        match state:
            case AlertState.INBOX:
                return And((self.alerts, Not(handled)))
            case AlertState.ESCALATED:
                return And((self.alerts, handled, among(self.escalated)))
            case AlertState.ARCHIVED:
                return And((self.alerts, handled, Not(among(self.escalated))))

    def swept(self, sweep: ActionRow) -> Condition:
        parts = [parse(sweep.query or ""), Between(FIELDS["timestamp"], sweep.start, sweep.end)]
        if (mark := self._reach([sweep])) is not None:
            parts.append(Arrived(mark))
        if sweep.sids is not None:
            parts.append(Listed(KEY_FIELDS[:1], dict.fromkeys((sid,) for sid in sweep.sids)))
        return And(tuple(parts))

    def _groups(self, start: int) -> Condition:
        entries = {
            _numbers(key): self._reach([action for action, _ in marked])
            for key, marked in self._marked.items()
            if any(times.from_datetime(target.last) >= start for _, target in marked)
        }
        return Listed(KEY_FIELDS, entries)

    def _sweeps(self, start: int, end: int) -> Iterator[Condition]:
        for sweep in self.sweeps:
            if (sweep.start or 0) <= end and start <= (sweep.end or 0):
                spared = [key for key, id in self._restored.items() if id > sweep.id]
                yield And((self.swept(sweep), Not(among(spared)))) if spared else self.swept(sweep)

    def _reach(self, actions: list[ActionRow]) -> Mark | None:
        """The furthest of their marks, in the parts of the store that still exist."""
        if self.now is None:
            return None
        return {part: max((a.mark or {}).get(part, 0) for a in actions) for part in self.now}
