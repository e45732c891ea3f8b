"""Enrolled walks in, a recogniser out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstream.recognition.methods import NEAREST, fit_ranker
from gaitstream.recognition.mislabels import mislabels
from gaitstream.recognition.occasions import Occasion, occasions_of, templates_of, with_blends
from gaitstream.recognition.recogniser import Recogniser
from gaitstream.recognition.resemblance import calibrated
from gaitstream.recognition.templates import Templates
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.recognition.whitening import whitening_of
from gaitstream.settings.recognition import RecognitionSettings


def fit_recogniser(walks: Sequence[EnrolledWalk], settings: RecognitionSettings) -> Recogniser:
    """Make the templates, and fit the chosen method. The same walks give the same model."""
    if not walks:
        return Recogniser((), settings.wrong_name_rate)
    people = tuple(dict.fromkeys(each.person_id for each in walks))
    occasions = occasions_of(walks)
    wrong = mislabels(occasions, templates_of(occasions, people))
    occasions = [each for index, each in enumerate(occasions) if index not in wrong]
    templates = calibrated(fit_templates(occasions), occasions)
    chosen = settings.classifier if settings.method == "combined" else settings.method
    method = chosen if len(people) > 1 else NEAREST  # One person needs no ranking.
    used = [each for occasion in occasions for each in occasion.walks]
    labels = np.array([people.index(each.person_id) for each in used], np.intp)
    ranker = fit_ranker(method, [each.walk for each in used], labels, templates)
    return Recogniser(people, settings.wrong_name_rate, templates, method, ranker)


def fit_templates(occasions: Sequence[Occasion], blends: bool = True) -> Templates:
    """Return a template for each occasion, and for their blends, with the site's whitening."""
    people = list(dict.fromkeys(each.person_id for each in occasions))
    templates = templates_of(with_blends(occasions) if blends else occasions, people)
    return replace(templates, whitening=whitening_of(occasions))
