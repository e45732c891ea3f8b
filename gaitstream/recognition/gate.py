"""The stranger gate: is the first choice far enough ahead of everyone else to be named?

A stranger resembles someone most, but seldom by much: the lead falls off exponentially. So one
number, its scale, gives the threshold for any wrong-name rate. The gallery measures that scale by
letting each enrolled walk try its luck with its own person taken out.
"""

import math
from collections.abc import Sequence

import numpy as np

from gaitstream.recognition.description import Description
from gaitstream.recognition.evidence import evidence
from gaitstream.recognition.matching import Matcher
from gaitstream.recognition.ranker import Floats, Labels

LONE_SCALE = 0.08
"""The scale of a stranger's lead when there is nobody to compare with."""
CROWDING = 0.2
"""The scale falls with this power of the number of people, as runners-up come closer."""
PRIOR_PEOPLE = 8
"""With this many other people enrolled, the gallery's own scale gets half the weight."""
CAUTION = 1.2
"""Widens the measured scale, since a few people show less than all strangers can do."""
SURE_SHARE = 0.1
"""Naming a walker who is still in view takes several tries, so it gets this share of the rate."""
RIVAL_REACH = 2.3
"""Templates are rivals within this many times the usual distance to the nearest other one."""
ENOUGH_RIVALS = 6
"""With fewer, as for the first people on a new camera, a template's scale rises to LONE_SCALE."""
MAX_TRIALS = 600
"""Walks that stand in for strangers. More would slow a large gallery's fit and change nothing."""


def lead(scores: Floats, choice: int) -> float:
    """Return by how much `choice` is ahead of every other person. Negative if it is behind.

    >>> lead(np.array([0.25, 0.75, 0.5]), 1), lead(np.array([0.75]), 0)
    (0.25, 0.75)
    """
    return float(scores[choice] - np.delete(scores, choice).max(initial=0))


def threshold(scale: float, wrong_name_rate: float) -> float:
    """Return the lead that this share of strangers reaches."""
    return -scale * math.log(wrong_name_rate)


def stranger_scales(matcher: Matcher, walks: Sequence[Description], labels: Labels) -> Floats:
    """Return, for each template, the scale of the lead that it gives strangers."""
    if not labels.any():
        return np.full(len(matcher.owners), LONE_SCALE, np.float32)
    separations = matcher.separations()
    rivals = (separations < RIVAL_REACH * np.median(separations.min(axis=1))).sum(axis=1)
    floors = LONE_SCALE * (1 - rivals / ENOUGH_RIVALS)
    return np.asarray(np.maximum(floors, _gallery_scale(matcher, walks, labels)), np.float32)


def _gallery_scale(matcher: Matcher, walks: Sequence[Description], labels: Labels) -> float:
    others = int(labels.max())
    some = slice(None, None, -(-len(walks) // MAX_TRIALS))
    distances = matcher.distances(walks[some]).strict
    distances[:, np.arange(distances.shape[1]), labels[some]] = np.inf
    leads = np.array([lead(each, each.argmax()) for each in evidence(distances, walks[some])])
    measured = CAUTION * math.sqrt(np.mean(leads**2) / 2)
    expected = LONE_SCALE / math.pow(others + 1, CROWDING)
    return (others * measured + PRIOR_PEOPLE * expected) / (others + PRIOR_PEOPLE)
