"""From distances in each band to one figure for each person.

A band speaks for a person who is near, and is otherwise silent. So a coat, a bag or a lost head
takes its bands out of the count, and cannot outvote the others.
"""

import math
from collections.abc import Sequence

import numpy as np

from gaitstream.recognition.bands import BANDS
from gaitstream.recognition.description import Description
from gaitstream.recognition.golden_ratio import ClothingType, subset_parts
from gaitstream.recognition.ranker import Floats

NEAR = 0.6
"""A band speaks for a person within this share of the distance between two people."""
COVERED = 0.85
"""A band that is farther than this from everyone is taken to be covered or spoilt."""
NEAR_SOFTNESS, COVERED_SOFTNESS = 0.15, 0.1
"""How gradually each limit sets in, in the same unit."""
CLOTHED_TRUST = 0.5
"""For a band outside the walk's golden-ratio subset. Not 0: the same coat may be enrolled."""
LEAST_TRUST = 0.25
"""The least share of the bands that evidence is divided by, so that one band cannot decide."""
VOTE_POWER = 4
"""Someone half as far gets 16 times the share of a band's vote."""
VOTE_GAIN = 10
"""Shares count by their logarithm from a tenth up, so many fair bands outweigh one perfect one."""


def _subset_trust(clothing: ClothingType) -> list[float]:
    if clothing == ClothingType.SHORT:  # No hem was found.
        return [1.0] * len(BANDS)
    free = subset_parts(min(clothing, ClothingType.LONGER))  # The feet always show.
    return [1.0 if set(band.parts) <= set(free) else CLOTHED_TRUST for band in BANDS.values()]


_SUBSET_TRUST = {int(clothing): _subset_trust(clothing) for clothing in ClothingType}


def trust(distances: Floats, walks: Sequence[Description]) -> Floats:
    """Map (bands, walks, people) to (bands, walks): from 0 for a covered band to 1."""
    familiar = 0.5 + 0.5 * np.tanh((COVERED - distances.min(axis=2)) / (2 * COVERED_SOFTNESS))
    unclothed = np.array([_SUBSET_TRUST[walk.clothing] for walk in walks], np.float32).T
    return np.asarray(familiar * unclothed)


def evidence(distances: Floats, walks: Sequence[Description]) -> Floats:
    """Map (bands, walks, people) to (walks, people): 0 for none, about 1 for a perfect match.

    A walk with covered bands is partly forgiven them, but only partly: fewer bands are more easily
    matched by chance.
    """
    nearness = np.maximum((NEAR - distances) / NEAR_SOFTNESS, -60)  # Denormals are slow.
    support = np.log1p(np.exp(nearness)) * (NEAR_SOFTNESS / NEAR)
    trusted = np.maximum(trust(distances, walks).mean(axis=0), LEAST_TRUST)
    return np.asarray(support.mean(axis=0) / np.sqrt(trusted)[:, None])


def votes(distances: Floats) -> Floats:
    """Map (bands, walks, people) to (walks, people), from 0 to 1: who is nearest, however far.

    Each band shares one vote among the people and an imagined stranger at NEAR. Unlike
    `evidence`, this still orders people when a new angle or room has moved a walk away from all.
    """
    pull = (distances + 1e-3) ** -VOTE_POWER
    shares = pull / (pull.sum(axis=2, keepdims=True) + NEAR**-VOTE_POWER)
    return np.asarray(np.log1p(VOTE_GAIN * shares).mean(axis=0) / math.log1p(VOTE_GAIN))


def parts_used(distances: Floats) -> tuple[int, ...]:
    """Return the golden-ratio parts that matched, from one walk's distances to one person."""
    bands = zip(BANDS.values(), distances.tolist(), strict=True)
    matched = (band for band, distance in bands if distance < COVERED and band.breadth == 1)
    return tuple(sorted({part for band in matched for part in band.parts}))
