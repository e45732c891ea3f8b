"""Find two people who are enrolled under one name, and one person who is enrolled under two.

`templates` has one template for each of `occasions`, `person` is a number in it, and `unused` are
the occasions that are known to show someone else.
"""

from collections.abc import Collection, Sequence

import numpy as np

from gaitstream.recognition.comparison import Comparison, compare
from gaitstream.recognition.description import Flags
from gaitstream.recognition.occasions import Occasion
from gaitstream.recognition.probe import probe_from
from gaitstream.recognition.templates import SAME_VIEW_DEG, Templates

OWN_EVIDENCE = 0.0
"""An occasion is its person's if their other occasions give it this much evidence, beyond what
the site's resemblance gives to anyone."""
LONE_EVIDENCE = -1.6
"""A single walk is noisier, and does less harm if it is wrong, so it is odd only under this."""
ALIKE_SCORE = 2.8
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
        doubted, joining, apart, odd = own, [start], list[int](), list[int]()
        while joining:
            doubted = [index for index in doubted if index not in joining]
            left_out = _marked(templates, [*doubted, *apart, *unused])
            evidence = {index: evidence_for(index, left_out) for index in doubted}
            joining = [index for index in doubted if evidence[index] >= OWN_EVIDENCE]
            if not joining:  # The chain has ended. One from another angle starts the next.
                told = [index for index in doubted if can_tell(index, left_out)]
                odd += [i for i in told if templates.walks[i] > 1 or evidence[i] < LONE_EVIDENCE]
                apart += told
                doubted = [index for index in doubted if index not in told]
                joining = doubted[:1]
        return odd

    def evidence_for(index: int, left_out: Flags) -> float:
        found = compare(probe_from(occasions[index]), templates, person, left_out)
        return float(found.evidence[person]) - templates.resemblance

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
        own = [occasions[index] for index in _own(templates, one, unused)]
        left_out = _marked(templates, unused) | (templates.owners == one)
        tries = [own, *([each] for each in own[:TRIED] if len(own) > 1)]
        found = (compare(probe_from(*each), templates, choice, left_out) for each in tries)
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
