"""What ingest reports about a track: the unit of work for recognition."""

from dataclasses import dataclass, field
from datetime import datetime

from gaitstream.events import Recording
from gaitstream.gait.course import Course
from gaitstream.gait.walk import Walk


@dataclass(frozen=True, slots=True, eq=False)
class Sighting:
    """A track so far. One follows each completed cycle, and a last one follows the track's end."""

    track: str
    """Unique across cameras and restarts."""
    sequence: int
    """Counts from 0 within the track."""
    last: bool
    walk: Walk
    cycles: int
    """How many cycles the track has had. `walk` holds only the latest."""
    camera: str
    input: str | None
    """A file or folder as it was typed; None for a live camera."""
    box_xyxy: tuple[int, int, int, int]
    """The last position, in pixels of the upright frame."""
    started_at: datetime
    ended_at: datetime
    start_s: float | None
    """Offset into a file or folder; None for a live camera."""
    end_s: float | None
    alone: bool
    """No other walker was in view during the track, so it is safe to enrol."""
    recording: Recording | None = None
    """Set once a file's sighting has been given its time of filming."""
    snapshot: bytes | None = None
    """A JPEG of the walker, on the last sighting and only with `history.snapshots`."""
    course: Course = field(default_factory=Course)
