"""Generated walks. They show that the logic works, not how accurately."""

from functools import cache

import numpy as np

from gaitstream.extraction.silhouettes import walks_from_masks
from gaitstream.gait.walk import Cycle, Walk
from gaitstream.recognition.fitting import fit_recogniser
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.recognition import RecognitionSettings
from gaitstream.synthetic.body import PLAIN, Person, silhouettes

PROBE = 100
"""Takes from here on are never enrolled."""


@cache
def walk_of(person, take=PROBE, outfit=PLAIN, view_deg=90):
    walker = Person.random(np.random.default_rng([1, person]))
    rng = np.random.default_rng([2, person, take])
    masks = silhouettes(walker.varied(rng), outfit, view_deg=view_deg, phase=rng.random())
    (walk,) = walks_from_masks(masks)
    return Walk(walk.cycles, "right" if take % 2 else "left")


def walk_from(silhouettes):
    return Walk((Cycle(np.asarray(silhouettes, bool), 0.0, 1.0, 100.0, 0.0),), "left")


def gallery_of(people, takes=4, **how):
    return [
        EnrolledWalk(str(person), walk_of(person, take, **how), walk_id=1 + person * takes + take)
        for person in (range(people) if isinstance(people, int) else people)
        for take in range(takes)
    ]


def fit(walks, **settings):
    return fit_recogniser(walks, RecognitionSettings(**settings))


def names(recogniser, walks):
    return [verdict.person_id for verdict in recogniser.judge(walks)]
