"""What the delivery worker watches for the whole site: cameras gone silent, and its own folder."""

import logging
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import get_args

from gaitstream.bus.connection import BUS_ERRORS, Bus
from gaitstream.bus.heartbeat import BEAT_S
from gaitstream.bus.outbox import emit
from gaitstream.bus.snapshot import CameraStatus, snapshot
from gaitstream.bus.subscriber import Subscription
from gaitstream.events import CameraEvent, CameraState, camera_event
from gaitstream.gallery import history
from gaitstream.gallery.locks import is_writable, open_impatient
from gaitstream.gallery.store import Gallery, StorageError
from gaitstream.home import state_folder
from gaitstream.settings.root import Settings
from gaitstream.sinks.pump import LOCKED
from gaitstream.video.source import FILE_CAMERA

log = logging.getLogger(__name__)

DISAGREEMENT_S = 3 * BEAT_S
"""An ingest worker has this long to announce a change itself, or to beat again after an outage."""
LOCKED_S = 10.0
"""No write of our own holds the gallery this long, short of restoring a very large one."""
LEAST_FREE_BYTES = 100 * 10**6
"""Weeks of a small site's history, so the warning comes well before anything fails."""


def state_of(camera: CameraStatus) -> CameraState:
    """Return a camera's status as subscribers know it."""
    return next((state for state in get_args(CameraState) if state == camera["status"]), "down")


class CameraWatch:
    """Announces what an ingest worker cannot: that it has died, or woken after being given up."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._events = Subscription(bus)
        self._announced: dict[str, str] = {}
        self._disagreed_since_s: dict[str, float] = {}
        self.cameras: set[str] = set()

    def look(self) -> None:
        since_s, self._disagreed_since_s = self._disagreed_since_s, {}  # An outage starts it anew.
        while deliveries := self._events.read(wait=False):
            for _, event in deliveries:
                if isinstance(event, CameraEvent):
                    self._announced[event.data.camera] = event.data.status
        for camera in snapshot(self._bus)["cameras"]:
            name, state = camera["name"], state_of(camera)
            self.cameras.add(name)
            if camera["status"] == "starting":
                continue
            assumed = "up" if camera["status"] == "silent" else state
            if self._announced.setdefault(name, assumed) != state:
                began_s = self._disagreed_since_s[name] = since_s.get(name, time.monotonic())
                if time.monotonic() - began_s >= DISAGREEMENT_S:
                    emit(self._bus, camera_event(name, state, camera["reason"]))


class Watch:
    """Looks at each heartbeat, from a thread of its own."""

    def __init__(self, settings: Settings, bus: Bus) -> None:
        self.problems: list[str] = []
        self._settings = settings
        self._cameras = CameraWatch(bus)
        self._writable_s = self._began_s = time.monotonic()

    def run(self, stop: threading.Event) -> None:
        with closing(open_impatient(BEAT_S / 2)) as gallery:
            while not stop.is_set():
                with suppress(*BUS_ERRORS):  # The pumps report an outage.
                    self._cameras.look()
                with suppress(StorageError):  # And a gallery that cannot be read.
                    self._report([*self._folder_problems(gallery), *self._filter_problems(gallery)])
                stop.wait(BEAT_S)

    def _report(self, problems: list[str]) -> None:
        if len(problems) > len(self.problems):
            log.warning("%s", " ".join(problems))
        self.problems = problems

    def _folder_problems(self, gallery: Gallery) -> Iterator[str]:
        if is_writable(gallery):
            self._writable_s = time.monotonic()
        elif time.monotonic() - self._writable_s > LOCKED_S:
            yield LOCKED
        free = shutil.disk_usage(state_folder()).free
        # An erasure may change every page, and the journal holds them all until it is over.
        if free < (needed := max(LEAST_FREE_BYTES, gallery.path.stat().st_size)):
            yield (
                f"The disk of {state_folder()} is nearly full, with {free // 10**6:,} MB left. "
                f"Make {needed // 10**6:,} MB free, or lower history.days."
            )

    def _filter_problems(self, gallery: Gallery) -> Iterator[str]:
        """The config cannot settle this, since other machines may read cameras of their own."""
        if time.monotonic() - self._began_s < DISAGREEMENT_S:
            return
        known = {FILE_CAMERA, *self._settings.cameras, *self._cameras.cameras}
        for name, sink in self._settings.sinks.items():
            for camera in sorted(set(sink.cameras) - known):
                if camera not in history.cameras(gallery):
                    yield (
                        f"The filter of {name} lists {camera}, and there is no such camera. "
                        "Correct the name, or start that camera."
                    )
