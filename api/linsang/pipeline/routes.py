from typing import Annotated

from fastapi import APIRouter

from linsang.accounts.callers import Viewer
from linsang.pipeline.schemas import PipelineState
from linsang.pipeline.service import Pipeline
from linsang.routing import provided

router = APIRouter(tags=["pipeline"])


@router.get("/pipeline")
def get_pipeline(_: Viewer, pipeline: Annotated[Pipeline, provided(Pipeline)]) -> PipelineState:
    """Whether the store can be used, and how much waits in Kafka."""
    return pipeline.state()
