"""Find the occasions that are enrolled under one name and plainly show another enrolled person."""

from collections.abc import Sequence

import numpy as np

from gaitstream.recognition.comparison import Comparison, compare
from gaitstream.recognition.description import describe
from gaitstream.recognition.gate import threshold
from gaitstream.recognition.occasions import Occasion
from gaitstream.recognition.probe import probe_of
from gaitstream.recognition.templates import Templates

MISLABEL_RATE = 0.01
"""An occasion shows someone else if the gate would give it their name at this rate."""


def mislabels(occasions: Sequence[Occasion], templates: Templates) -> dict[int, int]:
    """Map each such occasion's index to the number of the person whom it shows.

    Left in, it would rival that person's own walks and cost them their name. Where two people's
    occasions match each other, the one with more labelled walks stands, and then the one that is
    more like its person's others. A person's best-supported occasion always stands.
    """
    support = np.where(templates.learnt, 0, templates.walks)

    def against_the_rest(index: int) -> Comparison:
        probe = probe_of([describe(each.walk) for each in occasions[index].walks])
        return compare(probe, templates, left_out=np.arange(len(occasions)) == index)

    def standing(index: int, compared: Comparison) -> tuple[int, float]:
        return int(support[index]), float(compared.evidence[templates.owners[index]])

    found = {}
    mainstays = np.lexsort((-support, templates.owners))[templates.firsts]
    for index in np.setdiff1d(range(len(occasions)), mainstays).tolist():
        own = against_the_rest(index)
        if own.choice == templates.owners[index] or own.score < threshold(MISLABEL_RATE):
            continue
        if standing(index, own) < standing(own.template, against_the_rest(own.template)):
            found[index] = own.choice
    return found
