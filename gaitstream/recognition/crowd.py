"""A camera's statistics, taken only from walks that are shown to be those of many people.

No fixed distance tells ten people from one person who is filmed roughly ten times, and the mean of
that person's walks would be their template. So the gate has to name several people among them.
"""

from collections.abc import Sequence

import numpy as np

from gaitstream.gait.walk import Walk
from gaitstream.recognition.camera import CameraStatistics
from gaitstream.recognition.description import Description, describe
from gaitstream.recognition.gate import threshold
from gaitstream.recognition.occasions import distances_among
from gaitstream.recognition.recogniser import Recogniser

POOL = 40
"""A camera's latest walks in one direction, among which a crowd is looked for."""
WITNESSES = 3
"""Different enrolled people who must be named in the pool."""
WITNESS_RATE = 0.01
"""The gate's rate for that, whatever `wrong_name_rate` is."""
UNLIKE = 0.6
"""Walks nearer than this share of the witnesses' distance may be one person's, and count once."""
MIN_CROWD = 8
"""Unlike walks. So no one of them is more than an eighth of the statistics."""


def crowd_statistics(pool: Sequence[Walk], recogniser: Recogniser) -> CameraStatistics | None:
    """Return the mean of one walk of each person in the pool, or None if they may be too few."""
    walks = [walk for walk in pool if describe(walk).legible and describe(walk).visible.all()]
    if len(walks) < MIN_CROWD or len(recogniser.people) < WITNESSES:
        return None
    described = [describe(walk) for walk in walks]
    named = {
        index: verdict.candidates[0].person_id
        for index, verdict in enumerate(recogniser.judge(walks, _mean(described)))
        if verdict.score >= threshold(WITNESS_RATE)
    }
    members = list({person_id: index for index, person_id in named.items()}.values())
    if len(members) < WITNESSES:
        return None
    distances = distances_among(described)
    among = distances[np.ix_(members, members)]
    unlike = UNLIKE * np.median(among[np.isfinite(among)])
    for index in range(len(walks)):
        if index not in named and distances[index, members].min() >= unlike:
            members.append(index)
    return _mean([described[index] for index in members]) if len(members) >= MIN_CROWD else None


def _mean(walks: Sequence[Description]) -> CameraStatistics:
    return CameraStatistics(np.mean([walk.coordinates for walk in walks], axis=0), len(walks))
