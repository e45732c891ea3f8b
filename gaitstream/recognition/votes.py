"""Rank the enrolled people: each band shares one vote among them, by who is nearest.

Unlike the gate's evidence, this still orders people when a new angle or room has moved a walk away
from them all.
"""

import math

import numpy as np

from gaitstream.recognition.bands import MOTION, WEIGHTS
from gaitstream.recognition.evidence import Probe
from gaitstream.recognition.ranker import Floats
from gaitstream.recognition.templates import Templates

VOTE_POWER = 4
"""Someone half as far gets 16 times the share of a band's vote."""
VOTE_GAIN = 10
"""Shares count by their logarithm from a tenth up, so many fair bands outweigh one perfect one."""
STRANGER_OFFSETS, STRANGER_NOISE = 1.3, 0.3
"""An imagined stranger shares each vote, at this many times a template's usual offset, plus this.
They take the vote of a band that is far from everyone."""
OFFSET_SHARE, ADAPTED_OFFSET_SHARE = 0.25, 0.6
"""The share of its offset that a template is forgiven, without and with a camera's statistics.
One near the gallery's mean would otherwise draw every walk that is far from all."""
SINGLE_WALK = 0.1
"""Log distance that a template of one walk is forgiven for its noise."""
MOTION_FROM_DEG = 60.0
"""Nearer to head-on than this, the phase of the step shows less and less."""


def votes(probe: Probe, templates: Templates, distances: Floats, adapted: bool) -> Floats:
    """Map log distances of shape (bands, templates) to each person's votes, from 0 to 1."""
    usual = templates.offsets.mean(axis=1, keepdims=True)
    share = ADAPTED_OFFSET_SHARE if adapted else OFFSET_SHARE
    fair = distances - share * np.log((1 + templates.offsets / usual) / 2)
    fair -= SINGLE_WALK / templates.walks
    pull = np.exp(-VOTE_POWER * np.minimum(fair, 10)) * templates.visible
    pull = np.maximum.reduceat(pull, templates.firsts, axis=1)
    stranger = (STRANGER_OFFSETS * usual + STRANGER_NOISE) ** -VOTE_POWER
    shares = pull / (pull.sum(axis=1, keepdims=True) + stranger)
    weights = np.sqrt(probe.weights * WEIGHTS) * probe.visible
    weights[MOTION] *= min(probe.angle_deg / MOTION_FROM_DEG, 1) ** 2
    total = (weights.sum() + 1e-6) * math.log1p(VOTE_GAIN)
    return np.asarray(weights @ np.log1p(VOTE_GAIN * shares) / total, np.float32)
