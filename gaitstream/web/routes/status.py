"""This server, and the health of the pipeline behind it."""

from fastapi import APIRouter, Response

from gaitstream import __version__
from gaitstream.bus.connection import BUS_ERRORS, connect
from gaitstream.errors import SetupError
from gaitstream.recognition.golden_ratio import CUTS
from gaitstream.web.routes.common import AppSettings, OpenBus
from gaitstream.web.schemas import About, Status
from gaitstream.workers.health import check_health
from gaitstream.workers.last_walks import recall_last_walks
from gaitstream.workers.metrics import CONTENT_TYPE, exposition

router = APIRouter(tags=["status"])


@router.get("/about")
async def about(settings: AppSettings) -> About:
    """What stays the same while this server runs. It is also the cheapest check of a token."""
    return About(version=__version__, max_upload_mb=settings.api.max_upload_mb, part_cuts=[*CUTS])


@router.get("/status")
def read_status(settings: AppSettings) -> Status:
    """The health of cameras, queue and workers. The answer is 200 even with no Redis."""
    try:
        with connect(settings) as bus:
            state = check_health(bus)
    except (SetupError, *BUS_ERRORS) as error:
        return Status(healthy=False, problems=[str(error)], pipeline=None)
    recall_last_walks(state)
    return Status(healthy=state["healthy"], problems=state["problems"], pipeline=state)


def metrics(bus: OpenBus) -> Response:
    """The same figures in Prometheus's text format."""
    return Response(exposition(check_health(bus)), media_type=CONTENT_TYPE)
