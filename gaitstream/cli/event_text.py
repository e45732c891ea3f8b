"""An event as a line of output."""

from gaitstream.events import (
    CameraEvent,
    ErasedEvent,
    Event,
    MissedEvent,
    PassageData,
    RevisedEvent,
)


def event_line(event: Event, as_json: bool) -> str:
    """Return what a command prints for the event."""
    return event.model_dump_json() if as_json else describe(event)


def describe(event: Event) -> str:
    """Return the event as one line for a terminal."""
    clock = f"{event.time.astimezone():%H:%M:%S}"
    if isinstance(event, ErasedEvent):
        line = f"{clock} erased person {event.data.person_id}"
    elif isinstance(event, CameraEvent):
        why = f": {event.data.reason}" if event.data.reason else ""
        line = f"{clock} {event.data.camera}: camera {event.data.status}{why}"
    elif isinstance(event, MissedEvent):
        line = f"{_where(event.data)}: someone passed with no usable gait. {event.data.message}"
    else:
        walk = event.data
        who = walk.person or f"unknown ({str(walk.reason).replace('_', ' ')})"
        early = " is in view" if event.type == "gaitstream.walk.identified" else ""
        scores = f"score {walk.score:.2f}, threshold {walk.threshold:.2f}"
        line = f"{_where(walk)}: {who}{early}, {scores}"
        if isinstance(event, RevisedEvent):
            line = f"{_where(walk)}: revised to {who}, by {event.data.by}"
    return "".join(" " if char < " " or "\x7f" <= char <= "\x9f" else char for char in line)


def _where(passage: PassageData) -> str:
    if passage.input is None:
        return f"{passage.ended_at.astimezone():%H:%M:%S} {passage.camera}"
    filmed = f" ({passage.started_at.astimezone():%Y-%m-%d %H:%M:%S})" if passage.old else ""
    return f"{passage.input} at {passage.start_s or 0:.1f} s{filmed}"
