"""From distances in each band to one figure for each person.

A band speaks for a person who is near, and is otherwise silent. So a coat, a bag or a lost head
takes its bands out of the count, and cannot outvote the others.
"""

import numpy as np

from gaitstream.recognition.bands import BANDS
from gaitstream.recognition.ranker import Floats

NEAR = 0.6
"""A band speaks for a person within this share of the distance between two people."""
COVERED = 0.85
"""A band that is farther than this from everyone is taken to be covered or spoilt."""
SOFTNESS = 0.15
"""How gradually both limits set in, in the same unit."""
LEAST_TRUST = 0.25
"""The least share of the bands that evidence is divided by, so that one band cannot decide."""


def trust(distances: Floats) -> Floats:
    """Map (bands, walks, people) to (bands, walks): from 0 for a covered band to 1."""
    return np.asarray(0.5 + 0.5 * np.tanh((COVERED - distances.min(axis=2)) / (2 * SOFTNESS)))


def evidence(distances: Floats) -> Floats:
    """Map (bands, walks, people) to (walks, people): 0 for none, about 1 for a perfect match.

    A walk with covered bands is partly forgiven them, but only partly: fewer bands are more easily
    matched by chance.
    """
    votes = np.log1p(np.exp(np.maximum((NEAR - distances) / SOFTNESS, -60))) * (SOFTNESS / NEAR)
    trusted = np.maximum(trust(distances).mean(axis=0), LEAST_TRUST)
    return np.asarray(votes.mean(axis=0) / np.sqrt(trusted)[:, None])


def parts_used(band_trust: Floats) -> tuple[int, ...]:
    """Return the golden-ratio parts that lie in a trusted narrow band of one walk."""
    bands = zip(BANDS.values(), band_trust.tolist(), strict=True)
    used = {
        part for band, level in bands if level > 0.5 and band.breadth == 1 for part in band.parts
    }
    return tuple(sorted(used))
