"""Find the walks that plainly show one walker in one outfit, so that they can be judged together.

A set exists only to be compared with the enrolled people. It must not be stored or shown as a
stranger's visits.
"""

from collections.abc import Sequence

import numpy as np

from gaitstream.gait.walk import Walk
from gaitstream.recognition.comparison import compare
from gaitstream.recognition.description import describe
from gaitstream.recognition.gate import threshold
from gaitstream.recognition.occasions import Occasion, distances_among, templates_of
from gaitstream.recognition.probe import probe_of
from gaitstream.recognition.verdict import EnrolledWalk

MAX_SET = 4
"""Walks. The gain from averaging has nearly levelled off by then."""
COHORT = 24
"""The other walks that show how near two strangers come, on this camera."""
LINK_RATE = 0.001
"""Two walks are linked if the gate, at this rate, takes each for the other."""


def same_walker_sets(walks: Sequence[Walk]) -> list[list[int]]:
    """Return sets of two or more indices into `walks`, which are one camera's.

    Every two walks of a set are linked, so a chain of look-alikes makes none.
    """
    usable = [index for index, walk in enumerate(walks) if describe(walk).legible]
    if len(usable) < 2:
        return []
    distances = distances_among([describe(walks[index]) for index in usable])
    nearest = np.argsort(distances, axis=1)[:, :-1]
    enrolled = [EnrolledWalk(str(index), walks[index]) for index in usable]
    singles = templates_of([Occasion((each,)) for each in enrolled])

    def linked(one: int, other: int) -> bool:
        # The nearest few may be this walker again, so they would make poor strangers.
        far = nearest[one, max(MAX_SET, len(usable) // 3) :]
        cohort = [each for each in far[:: len(far) // COHORT + 1] if each != other]
        templates = singles.take([other, *cohort])
        probe = probe_of([describe(walks[usable[one]])])
        return compare(probe, templates, choice=0).score >= threshold(LINK_RATE)

    sets, taken = [], set[int]()
    for first in np.argsort(distances.min(axis=1)).tolist():
        members = [first]
        for other in [] if first in taken else nearest[first, : MAX_SET - 1].tolist():
            if other not in taken and all(linked(m, other) and linked(other, m) for m in members):
                members.append(other)
        if len(members) > 1:
            taken.update(members)
            sets.append(sorted(usable[member] for member in members))
    return sets
