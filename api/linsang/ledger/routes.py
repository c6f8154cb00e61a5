from typing import Annotated

from fastapi import APIRouter, Query

from linsang.accounts.callers import Viewer
from linsang.events.periods import Period
from linsang.ledger.schemas import LedgerPeriod, Losses
from linsang.ledger.service import Ledger
from linsang.routing import provided

router = APIRouter(tags=["ledger"])

Service = Annotated[Ledger, provided(Ledger)]
OneSensor = Annotated[str | None, Query(description="Only the sensor of this name.")]


@router.get("/ledger")
def get_ledger(
    _: Viewer,
    ledger: Service,
    period: Period,
    sensor: OneSensor = None,
    steps: Annotated[int, Query(ge=1, le=2000, description="About this many, at most.")] = 360,
) -> LedgerPeriod:
    """What became of each sensor's packets and events. Without times, all that the ledger has."""
    return ledger.period(*period, sensor, steps)


@router.get("/ledger/losses")
def get_losses(_: Viewer, ledger: Service, period: Period, sensor: OneSensor = None) -> Losses:
    """What a search over this period cannot find, in sentences to warn with."""
    return ledger.losses(*period, sensor)
