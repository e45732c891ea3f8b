"""From distances in each band to one figure for each person.

A band speaks for a person who is near, and is otherwise silent. So a coat, a bag or a lost head
takes its bands out of the count, and cannot outvote the others.
"""

import math

import numpy as np

from gaitstream.recognition.bands import BANDS
from gaitstream.recognition.ranker import Floats

NEAR = 0.6
"""A band speaks for a person within this share of the distance between two people."""
COVERED = 0.85
"""A band that is farther than this from everyone is taken to be covered or spoilt."""
NEAR_SOFTNESS, COVERED_SOFTNESS = 0.15, 0.1
"""How gradually each limit sets in, in the same unit."""
LEAST_TRUST = 0.25
"""The least share of the bands that evidence is divided by, so that one band cannot decide."""
VOTE_POWER = 4
"""Someone half as far gets 16 times the share of a band's vote."""
VOTE_GAIN = 10
"""Shares count by their logarithm from a tenth up, so many fair bands outweigh one perfect one."""


def trust(distances: Floats) -> Floats:
    """Map (bands, walks, people) to (bands, walks): from 0 for a covered band to 1."""
    return np.asarray(
        0.5 + 0.5 * np.tanh((COVERED - distances.min(axis=2)) / (2 * COVERED_SOFTNESS))
    )


def evidence(distances: Floats) -> Floats:
    """Map (bands, walks, people) to (walks, people): 0 for none, about 1 for a perfect match.

    A walk with covered bands is partly forgiven them, but only partly: fewer bands are more easily
    matched by chance.
    """
    nearness = np.maximum((NEAR - distances) / NEAR_SOFTNESS, -60)  # Denormals are slow.
    support = np.log1p(np.exp(nearness)) * (NEAR_SOFTNESS / NEAR)
    trusted = np.maximum(trust(distances).mean(axis=0), LEAST_TRUST)
    return np.asarray(support.mean(axis=0) / np.sqrt(trusted)[:, None])


def votes(distances: Floats) -> Floats:
    """Map (bands, walks, people) to (walks, people), from 0 to 1: who is nearest, however far.

    Each band shares one vote among the people and an imagined stranger at distance 1. Unlike
    `evidence`, this still orders people when a new angle or room has moved a walk away from all.
    """
    pull = (distances + 1e-3) ** -VOTE_POWER
    shares = pull / (pull.sum(axis=2, keepdims=True) + 1)
    return np.asarray(np.log1p(VOTE_GAIN * shares).mean(axis=0) / math.log1p(VOTE_GAIN))


def parts_used(band_trust: Floats) -> tuple[int, ...]:
    """Return the golden-ratio parts that lie in a trusted narrow band of one walk."""
    bands = zip(BANDS.values(), band_trust.tolist(), strict=True)
    used = {
        part for band, level in bands if level > 0.5 and band.breadth == 1 for part in band.parts
    }
    return tuple(sorted(used))
