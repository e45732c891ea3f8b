"""Find two people who are enrolled under one name, and one person who is enrolled under two.

`templates` has one template for each of `occasions`, `person` is a number in it, and `unused` are
the occasions that are known to show someone else.
"""

from collections.abc import Collection, Sequence

import numpy as np

from gaitstream.recognition.comparison import Comparison, compare
from gaitstream.recognition.description import Flags, describe
from gaitstream.recognition.evidence import Probe, probe_of
from gaitstream.recognition.occasions import Occasion
from gaitstream.recognition.templates import SAME_VIEW_DEG, Templates

OWN_SCORE = 1.0
"""An occasion is its person's if it has this score for them, on their other occasions."""
LONE_SCORE = 0.3
"""The same for an occasion of one walk, which is noisier, and does less harm if it is wrong."""
ALIKE_SCORE = 2.3
"""Two people look alike if they have this score for each other, on average."""
TRIED = 3
"""This many of a person's largest occasions are compared with others, as is the mean of all."""


def odd_occasions(
    occasions: Sequence[Occasion], templates: Templates, person: int, unused: Collection[int]
) -> list[int]:
    """Return the occasions that no chain of likeness joins to the person's first walks.

    So a stranger's walks cannot vouch for each other. The first are the odd ones only if the
    others are more than twice as many.
    """
    own = _own(templates, person, unused)

    def apart_from(start: int) -> list[int]:
        doubted, joining, odd = own, [start], list[int]()
        while joining:
            doubted = [index for index in doubted if index not in joining]
            left_out = _marked(templates, [*doubted, *odd, *unused])
            joining = [index for index in doubted if resembles(index, left_out)]
            if not joining:  # The chain has ended. One from another angle starts the next.
                odd += [index for index in doubted if can_tell(index, left_out)]
                doubted = [index for index in doubted if index not in odd]
                joining = doubted[:1]
        return odd

    def resembles(index: int, left_out: Flags) -> bool:
        score = compare(_probe(occasions, [index]), templates, person, left_out).score
        return score >= (OWN_SCORE if templates.walks[index] > 1 else LONE_SCORE)

    def can_tell(index: int, left_out: Flags) -> bool:
        """An occasion is expected to resemble only those that were seen from its angle."""
        in_view = (abs(templates.views - templates.views[index]) < SAME_VIEW_DEG).all(axis=1)
        return bool(templates.walks[in_view & (templates.owners == person) & ~left_out].sum() >= 2)

    earliest = min((index for index in own if templates.walks[index] >= 2), default=own[0])
    later = apart_from(earliest)
    earlier = apart_from(own[0]) if own[0] in later else later
    return earlier if 2 * templates.walks[earlier].sum() < templates.walks[later].sum() else later


def look_alike(
    occasions: Sequence[Occasion], templates: Templates, person: int, unused: Collection[int]
) -> int | None:
    """Return whom the person would be taken for, were they not enrolled, and the reverse."""
    if len(templates.firsts) < 2:
        return None

    def taken_for(one: int, choice: int | None = None) -> Comparison:
        own = _own(templates, one, unused)
        left_out = _marked(templates, unused) | (templates.owners == one)
        tries = [own, *([index] for index in own[:TRIED] if len(own) > 1)]
        found = (compare(_probe(occasions, each), templates, choice, left_out) for each in tries)
        return max(found, key=lambda each: each.score)

    there = taken_for(person)
    back = taken_for(there.choice, person)
    return there.choice if there.score + back.score >= 2 * ALIKE_SCORE else None


def _own(templates: Templates, person: int, unused: Collection[int]) -> list[int]:
    """Return the person's occasions, the largest first, and of equal ones the earliest."""
    own = np.flatnonzero((templates.owners == person) & ~_marked(templates, unused)).tolist()
    return sorted(own, key=lambda index: -templates.walks[index])


def _marked(templates: Templates, indices: Collection[int]) -> Flags:
    flags = np.zeros(len(templates.owners), np.bool_)
    flags[list(indices)] = True
    return flags


def _probe(occasions: Sequence[Occasion], indices: Sequence[int]) -> Probe:
    return probe_of([describe(each.walk) for index in indices for each in occasions[index].walks])
