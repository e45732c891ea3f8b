"""The stranger gate: are the odds on the first choice good enough to name them?

A score is the log of those odds, scaled so that about one stranger's walk in exp(score) reaches it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitstream.recognition.clues import SETTING_CLUES, Clues
from gaitstream.recognition.probe import Probe
from gaitstream.recognition.templates import HEADINGS, Templates


class Conditions(NamedTuple):
    """What sets how high real strangers' odds reach."""

    turn: float
    """It is seen from another angle than the template. A partial walk's is not known."""
    other_way: float
    """The candidate has no walk in this direction."""
    averaged: float
    head_on: float
    """People differ less from the front."""
    few_people: float
    """At most two are enrolled, or nobody else was filmed like the template."""
    crowd: float
    """The log of how many times CROWD people are enrolled. Among many, a rival is always near."""
    resemblance: float
    noise: float
    """The site's walks are rough, or else this one has few frames or is partly hidden. Not both:
    at a site whose walks all have few frames, strangers match by chance."""
    occasions: float
    """The candidate has several. A cohort that has as many comes nearer, which costs evidence."""


LENIENCE = Conditions(
    turn=1.8,
    other_way=0.8,
    averaged=0.85,
    head_on=-0.75,
    few_people=-0.35,
    crowd=0.4,
    resemblance=-0.8,
    noise=0.35,
    occasions=0.4,
)
"""Log odds that are forgiven for each unit. Without them, hard conditions would use almost none of
the wrong-name rate, and a site of like people too much."""
USUAL_ODDS = 1.2
"""Log odds that 1% of strangers reach where no condition applies."""
TURNS = (0, 8, 20, 28, 44, 64), (0, 0.45, 0.85, 0.9, 0, -1.5)
"""Degrees between walk and template, and the `turn`. Past 44, a likeness is only chance."""
CROWD = 25
STEEPNESS = 1.3
"""The log of the share of strangers falls by this much for each unit of log odds."""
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


def log_odds(evidence: Sequence[float], choice: int, enrolled: int) -> float:
    """Return the log odds on `choice`, against the other candidates and a stranger.

    Beforehand, a stranger is taken to be as likely as all the enrolled people together.

    >>> round(log_odds([math.log(30), math.log(5)], 0, enrolled=10), 2) == round(math.log(2), 2)
    True
    """
    rivals = [math.log(enrolled), *evidence[:choice], *evidence[choice + 1 :]]
    return evidence[choice] - float(np.logaddexp.reduce(rivals))


def conditions_of(probe: Probe, clues: Clues, place: int, templates: Templates) -> Conditions:
    """Describe the comparison with the candidate at this place in the shortlist."""
    own = templates.owners == clues.people[place]
    setting = dict(zip(SETTING_CLUES, clues.setting[place].tolist(), strict=True))
    company = min(2 - 2 * setting["lonely"], 1)  # Under 1 if nobody else was filmed like this.
    partial = max(probe.sparse, min(2 - 2 * setting["shown"], 1))
    turn_deg = abs(probe.view[0] - templates.views[clues.templates[place], 0])
    seen = dict(zip(HEADINGS, templates.directions[own].any(axis=0).tolist(), strict=True))
    return Conditions(
        turn=float(np.interp(turn_deg, *TURNS)) * probe.visible.all() * (1 - probe.sparse),
        other_way=any(seen.values()) and not any(seen.get(way, True) for way in probe.directions),
        averaged=min(1 - 1 / probe.walks, 0.5),
        head_on=setting["head on"],
        few_people=max(setting["few people"] >= 1 / 2, 1 - company),
        crowd=min(max(-math.log(CROWD * setting["few people"]), 0), 2),
        resemblance=max(templates.resemblance, templates.resemblance * company),
        noise=abs(templates.roughness - partial),
        occasions=1 - setting["few occasions"],
    )


def lenience(probe: Probe, clues: Clues, place: int, templates: Templates) -> float:
    return float(np.dot(LENIENCE, conditions_of(probe, clues, place, templates)))


def score_of(odds: float) -> float:
    """Return the score for log odds that include the lenience."""
    return threshold(0.01) + STEEPNESS * (odds - USUAL_ODDS)
