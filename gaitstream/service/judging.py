"""From sightings to the events that they earn: shared by the workers and `identify`."""

from collections.abc import Sequence

from gaitstream.bus.events import WalkEvent, walk_event
from gaitstream.bus.models import NamedModel
from gaitstream.gait.sighting import Sighting


def judge(model: NamedModel, sightings: Sequence[Sighting]) -> list[WalkEvent | None]:
    """Return `ended` for each last sighting, `identified` for each other sure one, else None.

    A track can earn `identified` several times, under one id. Only the first is to be passed on.
    """
    events: list[WalkEvent | None] = []
    verdicts = model.recogniser.judge([sighting.walk for sighting in sightings])
    for sighting, verdict in zip(sightings, verdicts, strict=True):
        if sighting.last:
            events.append(walk_event("ended", sighting, verdict, model.names, model.version))
        elif verdict.sure and verdict.person_id is not None:
            events.append(walk_event("identified", sighting, verdict, model.names, model.version))
        else:
            events.append(None)
    return events
