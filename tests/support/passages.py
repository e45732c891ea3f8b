"""Misses, and sightings from recordings."""

from dataclasses import fields, replace
from datetime import UTC, datetime, timedelta

from gaitstream.events import Recording
from gaitstream.gait.miss import Miss
from gaitstream.workers.passages import missed_event
from tests.support import made


def missed(seen=None, reason="too_small"):
    """Return the event for a miss at the place and time of a sighting."""
    seen = seen or made.sighting()
    shared = {f.name: getattr(seen, f.name) for f in fields(Miss) if hasattr(seen, f.name)}
    return missed_event(Miss(reason=reason, **shared))


def from_recording(seen, file="file", ago=timedelta(0), old=True):
    """Return the sighting as from a file that was read `ago`."""
    recording = Recording(id=file, read_at=datetime.now(UTC) - ago, time_from="name", old=old)
    return replace(seen, input=seen.input or "a.mp4", start_s=1.0, end_s=4.0, recording=recording)
