"""Which learnt walks a person keeps. `Recogniser.worth_learning` says whose a walk surely is."""

from collections.abc import Sequence

import numpy as np

from gaitstream.gait.walk import Walk
from gaitstream.recognition.description import describe
from gaitstream.recognition.occasions import distances_among

MOST_EACH = 30
"""Learnt walks of one person: a few each of ten outfits or cameras."""
MOST_IN_ALL = 1000
"""Shared among a large gallery's people, since every refit reads them all."""


def allowance(people: int) -> int:
    """Return how many learnt walks each person may have.

    >>> allowance(12), allowance(123), allowance(5000)
    (30, 8, 2)
    """
    return max(2, min(MOST_EACH, MOST_IN_ALL // max(people, 1)))


def spare(walks: Sequence[Walk]) -> int:
    """Return which of two or more learnt walks, oldest first, adds least: the older of the two
    that are most alike. So a rare outfit or camera is not pushed out by the daily one."""
    distances = distances_among([describe(walk) for walk in walks])
    return int(min(np.unravel_index(distances.argmin(), distances.shape)))
