"""Sort the enrolled walks into occasions, and find those that plainly show another person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse

import numpy as np

from gaitstream.recognition.comparison import Comparison, compare
from gaitstream.recognition.gate import threshold
from gaitstream.recognition.occasions import Occasion, occasions_of, people_of, templates_of
from gaitstream.recognition.probe import probe_from
from gaitstream.recognition.reading import readings_of
from gaitstream.recognition.verdict import EnrolledWalk

MISLABEL_RATE = 0.01
"""An occasion shows someone else if the gate would give it their name at this rate."""


@dataclass(frozen=True, slots=True, eq=False)
class Sorting:
    """What the model and the advice both start from, so that they agree on what is not used."""

    walks: Sequence[EnrolledWalk]
    occasions: Sequence[Occasion]
    mislabels: Mapping[Occasion, str]
    """The id of the enrolled person whom each of these occasions really shows."""


def sort_walks(walks: Sequence[EnrolledWalk]) -> Sorting:
    if not walks:
        return Sorting(walks, [], {})
    occasions = occasions_of(walks)
    return Sorting(walks, occasions, _mislabels(occasions))


def _mislabels(occasions: Sequence[Occasion]) -> dict[Occasion, str]:
    """Find the occasions that are enrolled under one name and show another enrolled person.

    Left in, one would rival that person's own walks and cost them their name. Where two people's
    occasions match each other, the one with more labelled walks stands, and then the one that is
    more like its person's others. A person's best-supported occasion always stands.
    """
    templates, people = templates_of(occasions), people_of(occasions)
    support = np.where(templates.learnt, 0, templates.walks)

    def nearest_is_own(index: int) -> bool:
        """Then it shows nobody else, and the far slower comparison can be spared."""
        pulls = next(readings_of(probe_from(occasions[index]), templates)).pulls
        pulls[index] = 0
        return bool(templates.owners[pulls.argmax()] == templates.owners[index])

    def against_the_rest(index: int) -> Comparison:
        left_out = np.arange(len(occasions)) == index
        return compare(probe_from(occasions[index]), templates, left_out=left_out)

    def standing(index: int, compared: Comparison) -> tuple[int, float]:
        return int(support[index]), float(compared.evidence[templates.owners[index]])

    found = {}
    mainstays = np.lexsort((-support, templates.owners))[templates.firsts]
    for index in filterfalse(nearest_is_own, np.setdiff1d(range(len(occasions)), mainstays)):
        own = against_the_rest(index)
        if own.choice == templates.owners[index] or own.score < threshold(MISLABEL_RATE):
            continue
        if standing(index, own) < standing(own.template, against_the_rest(own.template)):
            found[occasions[index]] = people[own.choice]
    return found
