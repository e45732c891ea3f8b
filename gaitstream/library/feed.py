"""One camera's frames or masks in, the service's events out."""

from datetime import datetime

from numpy.typing import ArrayLike

from gaitstream.events import MissedEvent, WalkEvent
from gaitstream.extraction.extractor import Report
from gaitstream.library.identifier import Identifier
from gaitstream.library.intake import Intake, Picture, Time
from gaitstream.workers.identify import Announcer


class Feed:
    """Give it each frame in order, and act on the events that it returns. For one thread.

    `camera` goes into the events. If the identifier's settings have that camera, its zones count,
    and for frames its rotation. `start` is when the first frame was filmed, where the frames' own
    times do not say; the default is when it is added.
    """

    def __init__(
        self, identifier: Identifier, camera: str = "feed", *, start: datetime | None = None
    ) -> None:
        self._intake = Intake(camera, identifier.settings, start)
        self._announcer = Announcer(identifier.model)

    def add_frame(
        self, picture: Picture, time: Time, *, rgb: bool = False
    ) -> list[WalkEvent | MissedEvent]:
        """Take a grey or BGR array of uint8, as OpenCV gives, or a PyAV frame.

        `time` is when it was filmed: a datetime, Unix time, or seconds from any start.
        """
        return self._events(self._intake.add_frame(picture, time, rgb))

    def add_mask(self, mask: ArrayLike, time: Time) -> list[WalkEvent | MissedEvent]:
        """Take a mask of the whole picture, or of one walker already cut out."""
        return self._events(self._intake.add_mask(mask, time))

    def finish(self) -> list[WalkEvent | MissedEvent]:
        """End the walks that are under way, and return their final events."""
        return self._events(self._intake.finish())

    @property
    def why_nothing(self) -> str | None:
        """Why there has been no walk so far, with the next step; None once there has been one."""
        return None if self._intake.tally.walks else self._intake.why_nothing()

    def _events(self, reports: list[Report]) -> list[WalkEvent | MissedEvent]:
        return [event for event in map(self._announcer.event_for, reports) if event]
