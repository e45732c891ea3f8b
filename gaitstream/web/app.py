"""The web application: the API under /api/, its schema, and the dashboard's files."""

from collections import deque
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.security import HTTPBearer

from gaitstream import __version__
from gaitstream.bus.connection import BUS_ERRORS
from gaitstream.errors import InputError, SetupError
from gaitstream.gallery.people import NameTakenError
from gaitstream.gallery.site import file_to_edit
from gaitstream.gallery.store import ConflictError, NotFoundError
from gaitstream.settings.following import Following
from gaitstream.settings.root import Settings
from gaitstream.text import printable
from gaitstream.web.cancelling import REMEMBERED_TICKETS
from gaitstream.web.guard import Guard
from gaitstream.web.routes import events, history, live, people, review, setup, status
from gaitstream.web.schemas import Problem
from gaitstream.web.token import api_token

STATIC = Path(__file__).with_name("static")
STATUS_CODES = {
    NotFoundError: 404,
    ConflictError: 409,
    InputError: 422,
    RequestValidationError: 422,
    SetupError: 503,
    **dict.fromkeys(BUS_ERRORS, 503),
}
PLAINER = {
    "model_attributes_type": "Send a JSON object, with `Content-Type: application/json`",
    "extra_forbidden": "No such field. /openapi.json lists them",
}
"""For pydantic's messages that do not say what to do."""


def create_app(settings: Settings, stop: Event) -> FastAPI:
    """Return the application. Its endless answers end once `stop` is set."""
    app = FastAPI(
        title="gaitstream",
        version=__version__,
        docs_url=None,  # Both of FastAPI's pages load their scripts from another site.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.config, app.state.stop = Following(settings, file_to_edit(settings)), stop
    app.state.advice = people.AdviceCache()
    app.state.cancelled = deque(maxlen=REMEMBERED_TICKETS)
    app.add_middleware(Guard, api_token(settings), settings.api.max_upload_mb)
    for kind, status_code in STATUS_CODES.items():
        app.add_exception_handler(kind, partial(_refuse, status_code))
    app.include_router(_api())
    app.frontend("/", directory=STATIC, fallback=None)
    return app


def _api() -> APIRouter:
    problem: dict[str, Any] = {"model": Problem}
    api = APIRouter(
        dependencies=[Depends(HTTPBearer())],  # Puts the token in the schema. Guard checks it.
        responses={"4XX": problem, "5XX": problem},
    )
    for module in (people, history, review, events, live, setup, status):
        api.include_router(module.router, prefix="/api")
    api.add_api_route("/metrics", status.metrics, tags=["status"], response_class=PlainTextResponse)
    return api


async def _refuse(status_code: int, _: Request, error: Exception) -> JSONResponse:
    detail = str(error)
    if isinstance(error, RequestValidationError):
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        where = ".".join(part for part in fault["loc"][1:] if isinstance(part, str))
        message = PLAINER.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        detail = f"{where or fault['loc'][0]}: {message}."
    problem = Problem(detail=printable(detail))
    if isinstance(error, NameTakenError):
        problem.person_id = error.person_id
    if isinstance(error, people.NothingEnrolledError):
        problem.taken = error.taken or None
    return JSONResponse(problem.model_dump(exclude_none=True), status_code)
