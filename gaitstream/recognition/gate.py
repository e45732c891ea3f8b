"""The stranger gate: is the first choice far enough ahead of everyone else to be named?

A stranger resembles someone most, but seldom by much: the lead falls off exponentially. A score is
that lead, scaled so that about one stranger's walk in exp(score) reaches it.
"""

import math

import numpy as np

from gaitstream.recognition.ranker import Floats

LEAST_LEAD, RUNNER_UP_WEIGHT, COHORT_WEIGHT = 0.12, 0.15, 2.6
"""Under 1% of strangers have a lead of the first, plus the others times the evidence for the next
person and for the cohort on average. One who is filmed like the gallery has some for everyone."""
COHORT_SIZES, CROWDING = (3, 11, 20, 50, 120), (1.03, 0.99, 0.9, 0.75, 0.68)
"""That lead is multiplied by the second at these sizes: among many, a runner-up is always close."""
STAND_IN_EVIDENCE, STAND_IN_PEOPLE = 0.022, 1.0
"""A cohort also holds this many imagined people, in case it has no others. They have this evidence
in rough video from the side, and more where strangers come nearer: in clean video, and head-on."""
SURE_SHARE = 0.1
"""Naming a walker who is still in view takes several tries, so it gets this share of the rate."""
PLAUSIBLE_RATE = 0.5
"""A first candidate is worth asking about if no more strangers than this score as much."""


def threshold(wrong_name_rate: float) -> float:
    """Return the score that this share of strangers reaches.

    >>> round(threshold(0.01), 1)
    4.6
    """
    return -math.log(wrong_name_rate)


def plausible(score: float) -> bool:
    """Say whether a verdict's first candidate is likely enough to ask a person about."""
    return score >= threshold(PLAUSIBLE_RATE)


def stand_in_evidence(noise: float, head_on: float) -> float:
    """Return the imagined people's evidence for a template. `head_on` runs from 0 to 1."""
    return STAND_IN_EVIDENCE * (1 + 0.7 * head_on) / math.sqrt(noise)


def score_of(evidence: Floats, choice: int, cohort: Floats, stand_in: float) -> float:
    """Return the score of `choice`, given each person's evidence and their share in its cohort."""
    others = evidence.copy()
    others[choice] = 0
    imagined = STAND_IN_PEOPLE * stand_in
    usual = (others @ cohort + imagined) / (cohort.sum() + STAND_IN_PEOPLE)
    runner_up = np.maximum(others.max(), usual)
    needed = LEAST_LEAD + RUNNER_UP_WEIGHT * runner_up + COHORT_WEIGHT * usual
    needed *= np.interp(cohort.sum(), COHORT_SIZES, CROWDING)
    return threshold(0.01) * float((evidence[choice] - runner_up) / needed)
