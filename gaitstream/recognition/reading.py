"""One reading of a probe, measured against every template."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gaitstream.recognition.bands import WEIGHTS
from gaitstream.recognition.probe import Probe
from gaitstream.recognition.ranker import Floats
from gaitstream.recognition.templates import Templates

TURNED = (0.6, 1.6)
"""How far a walk's view is from a person's nearest, on average and in SAME_VIEW_DEG. Over this
range, the proportions take over from the distances."""
MOST_POWER = 20
"""The proportions' say in the pull, at the end of that range."""


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    probe: Probe
    adapted: bool
    """Its camera's shift is taken off."""
    whitened: Floats
    """Shape (bands, AXES)."""
    distances: Floats
    """Shape (bands, templates), as logs."""
    pulls: Floats
    """For each template: a rough likeness, over 0."""


def readings_of(probe: Probe, templates: Templates) -> Iterator[Reading]:
    """Yield the walk as it is, then its alternatives, and last with its camera's shift off."""
    for points in (probe.points, *probe.alternatives):
        yield _reading(probe, points, templates, adapted=False)
    if probe.adapted is not None:
        yield _reading(probe, probe.adapted, templates, adapted=True)


def _reading(probe: Probe, points: Floats, templates: Templates, adapted: bool) -> Reading:
    whitened = templates.whitened(points)
    distances = templates.log_distances(whitened)
    weights = WEIGHTS * probe.visible

    def likeness(by_band: Floats) -> Floats:
        """A band that is far, as under a coat, only adds nothing."""
        return np.asarray(weights @ np.where(templates.visible, np.exp(2 * by_band), 1) + 1e-6)

    pulls = likeness(distances.mean(axis=1, keepdims=True) - distances + templates.allowances)
    least = np.sqrt(np.minimum.reduceat(templates.squared_turns(probe.view), templates.firsts))
    if power := float(np.interp(least.mean(), TURNED, (0, MOST_POWER))):
        alike = likeness(templates.proportion_cosines(points, same_conditions=adapted))
        pulls *= (alike / (weights.sum() + 1e-6)) ** power
    return Reading(probe, adapted, whitened, distances, pulls)
