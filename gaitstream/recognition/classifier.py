"""LC-PSO-ELM as the last stage of `combined`, in place of nearest neighbour."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitstream.gait.walk import Walk
from gaitstream.recognition.bands import AXES, BANDS
from gaitstream.recognition.description import describe
from gaitstream.recognition.evidence import trust
from gaitstream.recognition.matching import Matcher
from gaitstream.recognition.papers.network import Network
from gaitstream.recognition.ranker import Arrays, Floats, Labels, checked

MAX_INPUTS = 122
"""The swarm's time and memory grow with the inputs."""
MAX_NODES = 300
"""The swarm's time grows with their square. The network needs about two for each person."""
RIDGE = 0.3
"""With a few walks for each person, an exact fit would not carry over to a coat."""


@dataclass(frozen=True, eq=False)
class NetworkRanker:
    """The trusted bands, reduced to the axes along which the enrolled people differ, classified."""

    matcher: Matcher
    reduction: Floats
    """Shape (bands * AXES, inputs)."""
    network: Network

    def scores(self, walks: Sequence[Walk]) -> Floats:
        """Return shape (walks, people)."""
        return self.network.outputs(_inputs(self.matcher, self.reduction, walks))

    def export(self) -> Arrays:
        """Return the arrays that `load` takes."""
        return {"reduction": self.reduction, **self.network.export()}


def fit(walks: Sequence[Walk], labels: Labels, matcher: Matcher) -> NetworkRanker:
    """Run the swarm on the enrolled walks."""
    from gaitstream.recognition.papers.elm import LCPSOELM  # Workers never load scikit-learn.

    templates = np.hstack(list(matcher.templates - matcher.templates.mean(axis=1, keepdims=True)))
    axes = np.linalg.svd(templates, full_matrices=False).Vh[: min(MAX_INPUTS, len(templates) - 1)]
    reduction = np.ascontiguousarray(axes.T)
    swarm = LCPSOELM(min(3 * len(templates), MAX_NODES), RIDGE, random_state=0)
    swarm.fit(_inputs(matcher, reduction, walks), labels)
    return NetworkRanker(matcher, reduction, swarm.network_)


def load(arrays: Arrays, people: int, matcher: Matcher) -> NetworkRanker:
    """Rebuild the ranker. Raises ValueError unless the arrays fit together."""
    reduction = checked(arrays, "reduction", np.float32, len(BANDS) * AXES, None)
    return NetworkRanker(matcher, reduction, Network.load(arrays, reduction.shape[1], people))


def _inputs(matcher: Matcher, reduction: Floats, walks: Sequence[Walk]) -> Floats:
    """Return shape (walks, inputs). Each band counts by its trust, however far off it lies."""
    described = [describe(walk) for walk in walks]
    centred = matcher.project(described) - matcher.templates.mean(axis=1, keepdims=True)
    weights = trust(matcher.distances(described).plain, described)[:, :, None]
    return _unit_length(np.hstack(list(_unit_length(centred) * weights)) @ reduction)


def _unit_length(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12))
