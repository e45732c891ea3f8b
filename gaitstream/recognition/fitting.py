"""Enrolled walks in, a recogniser out."""

from collections.abc import Sequence

import numpy as np

from gaitstream.recognition.features import FEATURES, describe
from gaitstream.recognition.recogniser import Recogniser
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.recognition import RecognitionSettings


def fit_recogniser(walks: Sequence[EnrolledWalk], settings: RecognitionSettings) -> Recogniser:
    """Fit the chosen method and the stranger gate. The same walks give the same model."""
    people = tuple(dict.fromkeys(walk.person_id for walk in walks))
    templates = np.zeros((len(people), FEATURES), np.float32)
    for walk in walks:
        templates[people.index(walk.person_id)] += describe(walk.walk)
    return Recogniser(people, templates / np.linalg.norm(templates, axis=1, keepdims=True))
