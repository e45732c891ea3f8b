"""LC-PSO-ELM as the last stage of `combined`, in place of nearest neighbour."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitstream.gait.walk import Walk
from gaitstream.recognition.bands import AXES, BANDS
from gaitstream.recognition.description import describe
from gaitstream.recognition.papers.network import Network
from gaitstream.recognition.probe import probe_of
from gaitstream.recognition.ranker import Arrays, Floats, Labels, checked
from gaitstream.recognition.templates import Templates

MAX_INPUTS = 122
"""The swarm's time and memory grow with the inputs."""
MAX_NODES = 300
"""The swarm's time grows with their square. The network needs about two for each person."""
LEAST_SAY = 0.05
"""Of a band in which no template is nearer than the others."""
RIDGE = 0.3
"""With a few walks for each person, an exact fit would not carry over to a coat."""


@dataclass(frozen=True, eq=False)
class NetworkRanker:
    """The trusted bands, reduced to the axes along which the enrolled people differ, classified."""

    templates: Templates
    reduction: Floats
    """Shape (bands * AXES, inputs)."""
    network: Network

    def scores(self, walks: Sequence[Walk]) -> Floats:
        """Return shape (walks, people)."""
        return self.network.outputs(_inputs(self.templates, self.reduction, walks))

    def export(self) -> Arrays:
        """Return the arrays that `load` takes."""
        return {"reduction": self.reduction, **self.network.export()}


def fit(walks: Sequence[Walk], labels: Labels, templates: Templates) -> NetworkRanker:
    """Run the swarm on the enrolled walks."""
    from gaitstream.recognition.papers.elm import LCPSOELM  # Workers never load scikit-learn.

    centred = np.hstack(list(templates.points - templates.points.mean(axis=1, keepdims=True)))
    axes = np.linalg.svd(centred, full_matrices=False).Vh[: min(MAX_INPUTS, len(centred) - 1)]
    reduction = np.ascontiguousarray(axes.T)
    swarm = LCPSOELM(min(3 * len(templates.firsts), MAX_NODES), RIDGE, random_state=0)
    swarm.fit(_inputs(templates, reduction, walks), labels)
    return NetworkRanker(templates, reduction, swarm.network_)


def load(arrays: Arrays, people: int, templates: Templates) -> NetworkRanker:
    """Rebuild the ranker. Raises ValueError unless the arrays fit together."""
    reduction = checked(arrays, "reduction", np.float32, len(BANDS) * AXES, None)
    return NetworkRanker(templates, reduction, Network.load(arrays, reduction.shape[1], people))


def _inputs(templates: Templates, reduction: Floats, walks: Sequence[Walk]) -> Floats:
    """Return shape (walks, inputs). A band counts less if it matches nobody, as under a coat."""
    centre, rows = templates.points.mean(axis=1), []
    for walk in walks:
        probe = probe_of([describe(walk)])
        distances = templates.log_distances(templates.whitened(probe.points))
        best = np.median(distances, axis=1) - distances.min(axis=1)
        weights = probe.weights * probe.visible * np.clip(best, LEAST_SAY, 1)
        rows.append((_unit_length(probe.points - centre) * weights[:, None]).ravel())
    return _unit_length(np.array(rows) @ reduction)


def _unit_length(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12))
