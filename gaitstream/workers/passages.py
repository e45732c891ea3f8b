"""What a walk's events and a miss's have in common. Loads no recognition or video library."""

from typing import Any

from gaitstream.events import MissedData, MissedEvent, camera_source
from gaitstream.gait.miss import Miss
from gaitstream.gait.sighting import Sighting


def passage_fields(report: Sighting | Miss) -> dict[str, Any]:
    """Return the fields of `PassageData` that say where and when."""
    return {
        "camera": report.camera,
        "input": report.input,
        "track": report.track,
        "box": report.box_xyxy,
        "started_at": report.started_at,
        "ended_at": report.ended_at,
        "start_s": report.start_s,
        "end_s": report.end_s,
        "frame_size": report.course.frame_size,
        "crossed": report.course.crossed,
        "recording": report.recording,
    }


def missed_event(miss: Miss) -> MissedEvent:
    """Announce a miss. It needs no model, so it goes straight to the events stream."""
    return MissedEvent(
        id=f"{miss.track}-missed",
        source=camera_source(miss.camera),
        type="gaitstream.walk.missed",
        time=miss.ended_at,
        data=MissedData(reason=miss.reason, message=miss.message, **passage_fields(miss)),
    )
