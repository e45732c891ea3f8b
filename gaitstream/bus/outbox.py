"""Add events that are no verdicts to the events stream, and expire old ones."""

from gaitstream.bus.connection import Bus
from gaitstream.events import Event, MissedEvent


def emit(bus: Bus, event: Event) -> None:
    """Add the event, unless one with its id was added before. So it is safe to repeat."""
    total = [f"misses:{event.data.reason}"] if isinstance(event, MissedEvent) else []
    text = event.model_dump_json()
    bus.script("emit", bus.settings.events_size, bus.origin, event.id, text, *total)


def expire_events(bus: Bus, age_s: float) -> None:
    """Remove events older than `age_s`, counting those that a subscriber had yet to read."""
    while bus.script("expire", round(age_s * 1000)):
        pass
