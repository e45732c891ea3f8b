"""Enrolled walks in, a recogniser out."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gaitstream.recognition.description import describe
from gaitstream.recognition.gate import stranger_scales
from gaitstream.recognition.matching import SAME_ANGLE_DEG, fit_matcher
from gaitstream.recognition.methods import NEAREST, fit_ranker
from gaitstream.recognition.recogniser import Recogniser
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.recognition import RecognitionSettings


def fit_recogniser(walks: Sequence[EnrolledWalk], settings: RecognitionSettings) -> Recogniser:
    """Fit the chosen method and the stranger gate. The same walks give the same model."""
    if not walks:
        return Recogniser((), settings.wrong_name_rate)
    walks = _without_illegible(walks)
    people = tuple(dict.fromkeys(each.person_id for each in walks))
    numbers = {person: number for number, person in enumerate(people)}
    labels = np.array([numbers[each.person_id] for each in walks], np.intp)
    described = [describe(each.walk) for each in walks]
    matcher = fit_matcher(described, labels)
    scales = stranger_scales(matcher, described, labels)
    chosen = settings.classifier if settings.method == "combined" else settings.method
    method = chosen if len(people) > 1 else NEAREST  # One person needs no ranking.
    ranker = fit_ranker(method, [each.walk for each in walks], labels, matcher)
    return Recogniser(people, settings.wrong_name_rate, matcher, scales, method, ranker)


def _without_illegible(walks: Sequence[EnrolledWalk]) -> list[EnrolledWalk]:
    """Leave out an illegible walk if its person has a legible one at that angle."""
    legible_deg = defaultdict(list)
    for each in walks:
        if (description := describe(each.walk)).legible:
            legible_deg[each.person_id].append(description.angle_deg)

    def needed(each: EnrolledWalk) -> bool:
        description = describe(each.walk)
        turns_deg = (abs(angle - description.angle_deg) for angle in legible_deg[each.person_id])
        return description.legible or all(turn >= SAME_ANGLE_DEG for turn in turns_deg)

    return list(filter(needed, walks))
