from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter

from linsang import __version__
from linsang.accounts.callers import Viewer
from linsang.health.diagnosis import Diagnosis
from linsang.health.schemas import Health, Stages
from linsang.investigations.queue import JobQueue
from linsang.pipeline.service import Pipeline
from linsang.problems import ProblemError
from linsang.routing import provided

router = APIRouter(tags=["health"])
ALSO_AT_THE_ROOT = True


@router.get("/health")
def get_health(
    queue: Annotated[JobQueue, provided(JobQueue)],
    pipeline: Annotated[Pipeline, provided(Pipeline)],
) -> Health:
    """200 when the appliance is ready. Needs no token."""
    if not queue.running:
        raise ProblemError(HTTPStatus.SERVICE_UNAVAILABLE, "The job queue is not running.")
    if pipeline.store_state().error:
        # The reason names an inner host, and this caller may be anyone.
        raise ProblemError(
            HTTPStatus.SERVICE_UNAVAILABLE, "The store cannot be used. /api/v1/pipeline says why."
        )
    return Health(status="ok", version=__version__)


@router.get("/health/stages")
def get_stages(_: Viewer, diagnosis: Annotated[Diagnosis, provided(Diagnosis)]) -> Stages:
    """Which stage between the wire and the disk is failing, and how much waits because of it."""
    return diagnosis.stages()
