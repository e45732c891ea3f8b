"""How much a site's people resemble one another, from judging each as a stranger to the rest.

Where they do, as in one uniform, true strangers come nearer too, and the gate asks for more.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstream.recognition.clues import clues_of
from gaitstream.recognition.cohort import Cohorts
from gaitstream.recognition.description import describe
from gaitstream.recognition.evidence import evidence_of
from gaitstream.recognition.occasions import Occasion
from gaitstream.recognition.probe import probe_of
from gaitstream.recognition.templates import Templates
from gaitstream.recognition.verdict import EnrolledWalk

PEOPLE, WALKS = 24, 3
"""The earliest of each that are judged. So later labels hardly move the result."""
USUAL = -3.0
"""The log odds on a stranger's first candidate, on average."""
MOST = 1.0
"""Higher log odds count as this, since they are one person under two names."""
LEAST = -0.75
"""However unlike the enrolled people are, a stranger can still resemble one of them."""


def calibrated(templates: Templates, occasions: Sequence[Occasion]) -> Templates:
    """Return the templates with their resemblance.

    A few people say little of the next stranger, and less still if they are unlike each other.
    """
    walks_of = defaultdict[str, list[EnrolledWalk]](list)
    for occasion in occasions:
        walks_of[occasion.person_id] += occasion.walks
    people, odds = len(walks_of), []
    if people < 2:
        return templates
    for person, walks in zip(range(PEOPLE), walks_of.values(), strict=False):
        others = Cohorts(templates.owners == person)
        for each in sorted(walks, key=lambda each: (each.learnt, each.walk_id))[:WALKS]:
            probe = probe_of([describe(each.walk)])
            evidence = evidence_of(clues_of(probe, probe.points, templates, others))
            odds.append(min(evidence.max() - math.log(people - 1), MOST))
    excess = float(np.mean(odds) - USUAL)
    doubt = 1 if excess > 0 else 2
    return replace(templates, resemblance=max(excess * (people - doubt) / people, LEAST))
