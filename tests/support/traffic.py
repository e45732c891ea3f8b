"""Generated walks, models and sightings, for work on the queue that needs no video."""

from datetime import UTC, datetime
from functools import cache

import cv2
import numpy as np

from gaitstream.bus.heartbeat import Heartbeat
from gaitstream.bus.models import NamedModel, recipe_of
from gaitstream.events import parse_event
from gaitstream.extraction.silhouettes import walks_from_masks
from gaitstream.gait.sighting import Sighting
from gaitstream.recognition.fitting import fit_recogniser
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.recognition import RecognitionSettings
from gaitstream.synthetic.body import Person, silhouettes

NOON = datetime(2027, 1, 1, 12, tzinfo=UTC)
PROBE = 100
"""Takes from here on are never enrolled."""


def masks_of(person, take=PROBE, seconds=3.0):
    rng = np.random.default_rng([person, take])
    walker = Person.random(np.random.default_rng(person)).varied(rng)
    return silhouettes(walker, seconds=seconds, phase=rng.random())


@cache
def walk_of(person, take=PROBE, seconds=3.0):
    """Return one walk of the person with this number."""
    return max(walks_from_masks(masks_of(person, take, seconds)), key=lambda w: len(w.cycles))


@cache
def _recogniser(people, takes, settings):
    walks = [
        EnrolledWalk(f"id-{person}", walk_of(person, take), walk_id=person * takes + take)
        for person in range(people)
        for take in range(takes)
    ]
    return fit_recogniser(walks, settings)


def model_of(people=3, *, generation=1, gallery="gallery", takes=2, method="combined"):
    settings = RecognitionSettings(method=method)
    names = {f"id-{person}": f"walker-{person}" for person in range(people)}
    recogniser = _recogniser(people, takes, settings)
    return NamedModel(gallery, generation, names, recogniser, recipe_of(settings))


def sighting_of(track, sequence=0, *, last=True, walk=None):
    return Sighting(
        track=track,
        sequence=sequence,
        last=last,
        walk=walk or walk_of(0),
        cycles=sequence + 1,
        camera="door",
        input=None,
        box_xyxy=(10, 20, 60, 150),
        started_at=NOON,
        ended_at=NOON,
        start_s=None,
        end_s=None,
        alone=True,
    )


def events_in(bus):
    return [parse_event(fields[b"event"]) for _, fields in bus.redis.xrange(bus.keys.events)]


def finals_in(bus):
    """Return the `data` of each final event in the stream."""
    return [event.data for event in events_in(bus) if event.type == "gaitstream.walk.ended"]


def folder_of(path, person, take=PROBE):
    """Write one walk as a folder of silhouette images."""
    path.mkdir(parents=True)
    for number, mask in enumerate(masks_of(person, take)):
        cv2.imwrite(str(path / f"{number}.png"), mask)
    return path


def beat(bus, kind, name, facts):
    Heartbeat(bus, kind, lambda: {name: facts}).beat()


def leave(bus, kind, name):
    bus.redis.hdel(bus.keys.health, f"{kind}:{name}")
