from typing import Annotated

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from linsang.accounts.callers import Viewer
from linsang.metrics.service import Metrics
from linsang.routing import provided

router = APIRouter(tags=["metrics"])
ALSO_AT_THE_ROOT = True


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(_: Viewer, metrics: Annotated[Metrics, provided(Metrics)]) -> PlainTextResponse:
    """The ledger, the sensors, the pipeline and the storage, as Prometheus text."""
    return PlainTextResponse(metrics.text(), media_type="text/plain; version=0.0.4")
