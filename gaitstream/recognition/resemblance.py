"""How much a site's people resemble one another, from judging each as a stranger to the rest.

Where they do, as in one uniform, true strangers come nearer too, and the gate asks for more.
"""

import math
from collections.abc import Sequence

import numpy as np

from gaitstream.recognition.clues import clues_of
from gaitstream.recognition.cohort import Cohorts
from gaitstream.recognition.description import Description
from gaitstream.recognition.evidence import evidence_of
from gaitstream.recognition.probe import probe_of
from gaitstream.recognition.reading import readings_of
from gaitstream.recognition.templates import Templates

USUAL = -3.0
"""The log odds on a stranger's first candidate, on average."""
MOST = 1.0
"""Higher log odds count as this, since they are one person under two names."""
LEAST = -0.5
"""However unlike the enrolled people are, a stranger can still resemble one of them."""


def resemblance_of(people: Sequence[Sequence[Description]], templates: Templates) -> float:
    """`people` has a few walks of each of the first two or more in `templates`.

    A few people say little of the next stranger, and less still if they are unlike each other.
    """
    enrolled, odds = len(templates.firsts), []
    for person, walks in enumerate(people):
        others = Cohorts(templates.owners == person)
        for walk in walks:
            reading = next(readings_of(probe_of([walk]), templates))
            evidence = evidence_of(clues_of(reading, templates, others))
            odds.append(min(evidence.max() - math.log(enrolled - 1), MOST))
    excess = float(np.mean(odds) - USUAL)
    doubt = 1 if excess > 0 else 2
    return max(excess * (enrolled - doubt) / enrolled, LEAST)
