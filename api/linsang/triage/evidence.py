"""Copies what an escalation rests on into the database, out of retention's reach."""

from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import IO, Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from linsang.problems import ProblemError
from linsang.triage.models import EvidenceRow
from linsang.triage.schemas import KeptEvidence
from linsang_ingest.engine import EngineError
from linsang_ingest.fields import FIELDS
from linsang_ingest.query.tree import Between
from linsang_ingest.stores import Order, Selection, Store

ALERTS = 20
_RECORDS = 200
_LARGEST_PCAP = 16 << 20
_PCAPS_OF_AN_ACTION = 128 << 20

Packets = Callable[[str | None, int], IO[bytes]]
"""Opens the pcap of a flow, given its investigation and id. Raises `ProblemError`."""


class Copier:
    """For one action."""

    def __init__(self, store: Store, packets: Packets) -> None:
        self._store = store
        self._packets = packets
        self._room = _PCAPS_OF_AN_ACTION

    def copy(self, group: Selection) -> EvidenceRow:
        """A flow whose packets cannot be had is no reason not to escalate; the row says why."""
        alerts = self._store.search(group, Order.DESCENDING, ALERTS).events
        row = EvidenceRow(alerts=alerts, records=[])
        flow_id: Any = alerts[0].get("flow_id") if alerts else None
        if not isinstance(flow_id, int):
            row.packets_problem = "The alert belongs to no flow."
            return row
        flow = Selection(group.investigation, Between(FIELDS["flow_id"], flow_id, flow_id))
        row.records = self._store.search(flow, Order.ASCENDING, _RECORDS).events
        most = min(_LARGEST_PCAP, self._room)
        try:
            with self._packets(group.investigation, flow_id) as file:
                file.seek(0)
                packets = file.read(most + 1)
        except (ProblemError, EngineError) as error:
            row.packets_problem = error.detail if isinstance(error, ProblemError) else str(error)
            return row
        if len(packets) > most:
            row.packets_problem = (
                f"The flow has over {most >> 20} MiB of packets. Download them from its page."
            )
        else:
            row.packets, row.packets_size = packets, len(packets)
            self._room -= len(packets)
        return row


def latest(db: Session, targets: Sequence[int]) -> KeptEvidence | None:
    rows = select(EvidenceRow).where(EvidenceRow.target.in_(targets))
    row = db.scalar(rows.order_by(EvidenceRow.target.desc()).limit(1))
    if row is None:
        return None
    return KeptEvidence(
        id=row.target,
        alerts=row.alerts,
        records=row.records,
        packets_size=row.packets_size,
        packets_problem=row.packets_problem,
    )


def packets(db: Session, id: int) -> bytes:
    found = db.scalar(select(EvidenceRow.packets).filter_by(target=id))
    if found is None:
        raise ProblemError(HTTPStatus.NOT_FOUND, f"No packets are kept as evidence {id}.")
    return found
