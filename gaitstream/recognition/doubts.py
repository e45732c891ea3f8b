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
from gaitstream.recognition.templates import Templates

OWN_SCORE = 1.0
"""An occasion is its person's if it has this score for them, on their other occasions."""
LONE_SCORE = 0.6
"""The same for an occasion of one walk, which is noisier, and does less harm if it is wrong."""
SAME_ANGLE_DEG = 25.0
"""Occasions that differ more in angle are not expected to resemble each other."""
ALIKE_SCORE = 2.5
"""Two people look alike if they have this score for each other, on average."""
TRIED = 3
"""This many of a person's largest occasions are compared with others, as is the mean of all."""


def odd_occasions(
    occasions: Sequence[Occasion], templates: Templates, person: int, unused: Collection[int]
) -> list[int]:
    """Return the occasions that no chain of likeness joins to most of the person's walks.

    So a stranger's walks cannot vouch for each other. Of two equal halves, the later is odd.
    """
    own = _own(templates, person, unused)
    angles = templates.views[:, 0]

    def apart_from(start: int) -> list[int]:
        doubted, joining = own, [start]
        while joining:
            doubted = [index for index in doubted if index not in joining]
            left_out = _marked(templates, [*doubted, *unused])
            joining = [index for index in doubted if resembles(index, left_out)]
            joining = joining or [index for index in doubted if not can_tell(index, left_out)][:1]
        return doubted

    def resembles(index: int, left_out: Flags) -> bool:
        score = compare(_probe(occasions, [index]), templates, person, left_out).score
        return score >= (OWN_SCORE if templates.walks[index] > 1 else LONE_SCORE)

    def can_tell(index: int, left_out: Flags) -> bool:
        in_view = abs(angles - angles[index]) < SAME_ANGLE_DEG
        return bool(templates.walks[in_view & (templates.owners == person) & ~left_out].sum() >= 2)

    earliest = min((index for index in own if templates.walks[index] >= 2), default=own[0])
    splits = map(apart_from, dict.fromkeys((earliest, own[0])))
    return min(splits, key=lambda odd: templates.walks[odd].sum())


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
