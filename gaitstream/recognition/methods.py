"""The rankers other than the default. The papers' are imported late: they need scikit-learn."""

from collections.abc import Sequence

from gaitstream.gait.walk import Walk
from gaitstream.recognition import classifier
from gaitstream.recognition.ranker import Arrays, Labels, Ranker
from gaitstream.recognition.templates import Templates

NEAREST = "nn"
"""Ranks by the distances that the gate needs anyway, so it has no ranker of its own."""


def fit_ranker(
    name: str, walks: Sequence[Walk], labels: Labels, templates: Templates
) -> Ranker | None:
    """Fit the method, or the classifier of `combined`, that has this name in the settings."""
    if name == NEAREST:
        return None
    if name == "lc-pso-elm":
        return classifier.fit(walks, labels, templates)
    from gaitstream.recognition.papers import guo, liang

    return liang.fit(walks, labels) if name == "golden-ratio" else guo.fit(walks, labels)


def load_ranker(name: object, arrays: Arrays, people: int, templates: Templates) -> Ranker | None:
    """Rebuild what `fit_ranker` returned. Raises ValueError for an unknown name or wrong arrays."""
    if name == NEAREST:
        return None
    if name == "lc-pso-elm":
        return classifier.load(arrays, people, templates)
    if name not in ("golden-ratio", "gabor-elm"):
        raise ValueError("the model's method is unknown to this release")
    from gaitstream.recognition.papers import guo, liang

    return liang.load(arrays, people) if name == "golden-ratio" else guo.load(arrays, people)
