"""What the routes are given, and how they answer with a file."""

from collections.abc import Iterator
from threading import Event
from typing import Annotated

import numpy as np
from fastapi import Depends, Request, Response

from gaitstream.bus.connection import Bus, connect
from gaitstream.enrolment.models import refuse_another_site
from gaitstream.extraction.assembly import MIRRORED
from gaitstream.gait.pictures import png
from gaitstream.gait.walk import Walk
from gaitstream.gallery import erasure, history
from gaitstream.gallery.store import Gallery
from gaitstream.settings.root import Settings


class PngResponse(Response):
    media_type = "image/png"


def gei_of(walk: Walk) -> PngResponse:
    return PngResponse(png(walk.gei))


def silhouettes_of(walk: Walk) -> PngResponse:
    """Answer with the last cycle's frames side by side, facing the way that the walker went."""
    cycle = walk.cycles[-1]
    frames = cycle.silhouettes[:, :, ::-1] if walk.direction in MIRRORED else cycle.silhouettes
    seconds = {"Gaitstream-Seconds": f"{cycle.period_s:.3f}"}
    return PngResponse(png(np.hstack(list(frames))), headers=seconds)


def attachment(file_name: str) -> dict[str, str]:
    """Return the header that has a browser save the answer. `file_name` is never a user's text."""
    return {"Content-Disposition": f'attachment; filename="{file_name}"'}


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.config.refresh()
    return settings


async def _stop(request: Request) -> Event:
    stop: Event = request.app.state.stop
    return stop


def _gallery() -> Iterator[Gallery]:
    """Show nothing that has expired while no delivery worker was there to erase it."""
    with Gallery.open() as gallery:
        erasure.erase_expired(gallery)
        history.expire(gallery)
        yield gallery


AppSettings = Annotated[Settings, Depends(_settings)]


def _bus(settings: AppSettings) -> Iterator[Bus]:
    """Connect afresh, since `run` may have started or stopped since the last request."""
    with connect(settings) as bus:
        with Gallery.open() as gallery:
            refuse_another_site(gallery, bus)
        yield bus


OpenBus = Annotated[Bus, Depends(_bus)]
Stop = Annotated[Event, Depends(_stop)]
"""Set when the server is closing. An endless answer must end then."""
OpenGallery = Annotated[Gallery, Depends(_gallery, scope="function")]
StreamedGallery = Annotated[Gallery, Depends(_gallery, scope="request")]
"""Stays open until the last of the answer is sent."""
