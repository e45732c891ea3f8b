"""Enrolled walks in, a recogniser out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from gaitstream.recognition.description import describe
from gaitstream.recognition.methods import NEAREST, fit_ranker
from gaitstream.recognition.occasions import (
    Occasion,
    people_of,
    templates_of,
    with_blends,
)
from gaitstream.recognition.recogniser import Recogniser
from gaitstream.recognition.resemblance import resemblance_of
from gaitstream.recognition.roughness import roughness_of
from gaitstream.recognition.sorting import Sorting, sort_walks
from gaitstream.recognition.templates import Templates
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.recognition.whitening import whitenings_of
from gaitstream.settings.recognition import RecognitionSettings

PEOPLE, WALKS = 24, 3
"""The earliest of each, by which the site is measured. So later labels hardly move the gate."""


def fit_recogniser(walks: Sequence[EnrolledWalk], settings: RecognitionSettings) -> Recogniser:
    """Make the templates, and fit the chosen method. The same walks give the same model."""
    return fit_sorted(sort_walks(walks), settings)


def fit_sorted(sorting: Sorting, settings: RecognitionSettings) -> Recogniser:
    """Do the rest of `fit_recogniser`, for a caller that also wants advice on the same walks."""
    occasions = [each for each in sorting.occasions if each not in sorting.mislabels]
    if not occasions:
        return Recogniser((), settings.wrong_name_rate)
    people = people_of(occasions)
    templates = calibrated(fit_templates(occasions), occasions)
    chosen = settings.classifier if settings.method == "combined" else settings.method
    method = chosen if len(people) > 1 else NEAREST  # One person needs no ranking.
    used = [each for occasion in occasions for each in occasion.walks]
    labels = np.array([people.index(each.person_id) for each in used], np.intp)
    ranker = fit_ranker(method, [each.walk for each in used], labels, templates)
    return Recogniser(people, settings.wrong_name_rate, templates, method, ranker)


def fit_templates(occasions: Sequence[Occasion], trusted: bool = True) -> Templates:
    """Return a template for each occasion, with the site's whitening.

    If a person's occasions are `trusted` to be all theirs, they are blended too, and the whitening
    plays down how they differ.
    """
    templates = templates_of(with_blends(occasions) if trusted else occasions)
    whitening, proportions = whitenings_of(occasions, between=trusted)
    return replace(templates, whitening=whitening, proportions=proportions)


def calibrated(templates: Templates, occasions: Sequence[Occasion]) -> Templates:
    """Return the templates with what the gate needs to know of the site."""
    people = []
    for _, own in islice(groupby(occasions, lambda each: each.person_id), PEOPLE):
        walks = (each for occasion in own for each in occasion.walks)
        earliest = sorted(walks, key=lambda each: (each.learnt, each.walk_id))[:WALKS]
        people.append([describe(each.walk) for each in earliest])
    if len(people) < 2:
        return templates
    resemblance = resemblance_of(people, templates)
    return replace(templates, resemblance=resemblance, roughness=roughness_of(people))
