"""The cameras' pictures. All share one answer, since a browser opens only six to a server."""

import asyncio
import threading
from base64 import b64encode
from collections.abc import AsyncIterable, Iterator
from contextlib import closing, suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.sse import EventSourceResponse

from gaitstream.bus.connection import BUS_ERRORS, Bus
from gaitstream.bus.preview import Preview, watch
from gaitstream.web.routes.common import OpenBus, Stop
from gaitstream.web.schemas import Picture, Track

MAX_CAMERAS = 16
"""In one request. Each costs a thread, a connection to Redis and about 3 Mbit/s."""
LOOK_S = 0.03
"""How often to look for new pictures: well within the time between two."""

router = APIRouter(tags=["live"])


class Viewer:
    """Holds only the latest picture of each camera, so a slow browser builds up no delay."""

    def __init__(self, bus: Bus) -> None:
        self.latest: dict[str, Preview] = {}
        self.over = threading.Event()
        self._bus = bus

    def follow(self, camera: str) -> None:
        try:
            with suppress(*BUS_ERRORS), closing(watch(self._bus, camera)) as previews:
                for preview in previews:
                    if self.over.is_set():
                        break
                    if preview is not None:
                        self.latest[camera] = preview
        finally:
            self.over.set()


def _viewer(
    camera: Annotated[set[str], Query(max_length=MAX_CAMERAS, description="May be repeated.")],
    bus: OpenBus,
) -> Iterator[Viewer]:
    viewer = Viewer(bus)
    threads = [threading.Thread(target=viewer.follow, args=(name,)) for name in camera]
    for thread in threads:
        thread.start()
    try:
        yield viewer
    finally:
        viewer.over.set()
        for thread in threads:
            thread.join()


@router.get("/live", response_class=EventSourceResponse)
async def watch_cameras(
    viewer: Annotated[Viewer, Depends(_viewer)], stop: Stop
) -> AsyncIterable[Picture]:
    """Pictures with their tracks. A camera makes them only while someone is connected here."""
    while not (stop.is_set() or viewer.over.is_set()):
        for camera in list(viewer.latest):
            preview = viewer.latest.pop(camera)
            yield Picture(
                camera=camera,
                jpeg=b64encode(preview.jpeg).decode(),
                width=preview.width,
                height=preview.height,
                tracks=[Track(id=track, box=box) for track, box in preview.tracks],
            )
        await asyncio.sleep(LOOK_S)
