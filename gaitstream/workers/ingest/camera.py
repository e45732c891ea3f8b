"""Keep one live camera connected, and say how it is."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

from gaitstream.bus.snapshot import STOPPED
from gaitstream.errors import SourceError
from gaitstream.events import CameraState, Event, camera_event
from gaitstream.extraction.extractor import Observation, Observer
from gaitstream.extraction.pipeline import extract
from gaitstream.extraction.tally import Tally
from gaitstream.gait.sighting import Sighting
from gaitstream.settings.root import Settings
from gaitstream.timing import Backoff
from gaitstream.video.source import Source
from gaitstream.vision.frame import Frame
from gaitstream.workers.ingest.quality import Quality
from gaitstream.workers.passages import missed_event

log = logging.getLogger(__name__)

FIRST_RETRY_S = 0.5
LONGEST_RETRY_S = 3.0
"""From the start of one attempt to the next. It leaves time to be reading again within 10 s."""
STEADY_S = 30.0
"""A connection that lasted this long starts the back-off afresh."""


class Camera:
    """`run` reads it in one thread; `check` is called from another."""

    def __init__(
        self,
        source: Source,
        settings: Settings,
        post: Callable[[Sighting | Event], None],
        show: Observer,
    ) -> None:
        self.name = source.camera
        self._source, self._settings = source, settings
        self._post, self._show = post, show
        self._tally = Tally()
        self._quality = Quality(self._tally)
        self._lock = threading.Lock()
        self._state: CameraState | None = None
        self._reason: str | None = None
        self.showing = False
        """Its frames are being processed, so it may have tracks to end."""
        self._frames_when_lost = 0
        self._last_walk_at: datetime | None = None

    def run(self, stop: threading.Event) -> None:
        """Read until `stop`, reconnecting for ever."""
        backoff = Backoff(FIRST_RETRY_S, LONGEST_RETRY_S)
        while not stop.is_set():
            began_s = time.monotonic()
            self._read(stop)
            lasted_s = time.monotonic() - began_s
            if lasted_s > STEADY_S:
                backoff.reset()
            stop.wait(max(backoff.next_s() - lasted_s, FIRST_RETRY_S))

    def check(self) -> dict[str, Any]:
        """Judge the camera's quality, and return the facts for its heartbeat."""
        reading = self._tally.reading
        with self._lock:
            if reading.frames > self._frames_when_lost:
                complaint = self._quality.complaint(time.monotonic())
                if complaint or self.showing:
                    self._become("poor" if complaint else "up", complaint)
            return {
                "status": self._state or "starting",
                "reason": self._reason,
                "fps": round(self._quality.fps, 1),
                "last_walk_at": self._last_walk_at and self._last_walk_at.isoformat(),
                "walks": self._tally.walks,
                "frames": reading.frames,
                "skipped": reading.skipped,
                "dropped": reading.dropped,
                "damaged": reading.damaged,
                "delay_s": round(reading.delay_s, 2),
            }

    def leave(self) -> None:
        """Say that nobody reads it any more."""
        with self._lock:
            if self._state != "down":
                self._state = "down"
                self._post(camera_event(self.name, "down", STOPPED))

    def _read(self, stop: threading.Event) -> None:
        try:
            for sighting in extract(
                self._source,
                self._settings,
                stop=stop,
                observer=self._observe,
                tally=self._tally,
                on_miss=lambda miss: self._post(missed_event(miss)),
            ):
                self._last_walk_at = sighting.ended_at
                self._post(sighting)
        except SourceError as error:
            self._lose(error.reason)
        except Exception:  # One camera's surprise must not stop the others.
            log.exception("Camera %s failed", self.name)
            self._lose("its video could not be processed")

    def _observe(self, frame: Frame, tracks: list[Observation]) -> None:
        if not self.showing:
            with self._lock:
                self.showing = True
                self._become("up", None)
        self._show(frame, tracks)

    def _lose(self, reason: str) -> None:
        with self._lock:
            self.showing, self._frames_when_lost = False, self._tally.reading.frames
            self._quality.reset()
            self._become("down", reason)

    def _become(self, state: CameraState, reason: str | None) -> None:
        """Announce each change of state once. A new reason reaches only the heartbeat."""
        changed, self._state, self._reason = state != self._state, state, reason
        if changed:
            level = logging.INFO if state == "up" else logging.WARNING
            log.log(level, "Camera %s is %s%s", self.name, state, f": {reason}" if reason else "")
            self._post(camera_event(self.name, state, reason))
