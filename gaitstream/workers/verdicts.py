"""From sightings to the events that they earn: shared by the workers and `identify`."""

from collections.abc import Mapping, Sequence
from typing import Literal

from gaitstream.bus.models import NamedModel
from gaitstream.events import (
    SCORE_DIGITS,
    Clothing,
    NamedCandidate,
    WalkData,
    WalkEvent,
    camera_source,
)
from gaitstream.gait.sighting import Sighting
from gaitstream.recognition.verdict import Verdict
from gaitstream.workers.passages import passage_fields


def walk_event(
    kind: Literal["identified", "ended"],
    sighting: Sighting,
    verdict: Verdict,
    names: Mapping[str, str],
    model_version: str,
) -> WalkEvent:
    """Put a verdict on a sighting as an event. `names` maps each person's id to their name."""
    candidates = tuple(
        NamedCandidate(
            person=names[candidate.person_id],
            person_id=candidate.person_id,
            score=round(candidate.score, SCORE_DIGITS),
        )
        for candidate in verdict.candidates
    )
    return WalkEvent(
        id=f"{sighting.track}-{kind}",
        source=camera_source(sighting.camera),
        type="gaitstream.walk.ended" if kind == "ended" else "gaitstream.walk.identified",
        time=sighting.ended_at,
        data=WalkData(
            person=None if verdict.person_id is None else names[verdict.person_id],
            person_id=verdict.person_id,
            reason=verdict.reason,
            candidates=candidates,
            score=round(verdict.score, SCORE_DIGITS),
            threshold=round(verdict.threshold, SCORE_DIGITS),
            cycles=sighting.cycles,
            clothing=Clothing(type=verdict.clothing_type, parts=verdict.parts),
            direction=sighting.course.direction or sighting.walk.direction,
            path=sighting.course.path,
            model=model_version,
            **passage_fields(sighting),
        ),
    )


def judge(model: NamedModel, sightings: Sequence[Sighting]) -> list[WalkEvent | None]:
    """Return `ended` for each last sighting, `identified` for each other sure one, else None.

    A track can earn `identified` several times, under one id. Only the first is to be passed on.
    """
    events: list[WalkEvent | None] = []
    verdicts = model.judge([(sighting.camera, sighting.walk) for sighting in sightings])
    for sighting, verdict in zip(sightings, verdicts, strict=True):
        if sighting.last:
            events.append(walk_event("ended", sighting, verdict, model.names, model.version))
        elif verdict.sure and verdict.person_id is not None:
            events.append(walk_event("identified", sighting, verdict, model.names, model.version))
        else:
            events.append(None)
    return events
