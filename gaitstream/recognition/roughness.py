"""How noisy a site's walks are, as on small, dim or heavily compressed video.

Noise hides a look-alike's likeness as it does a person's own, so strangers reach lower odds there.
"""

from collections.abc import Sequence

import numpy as np

from gaitstream.recognition.description import Description
from gaitstream.recognition.occasions import distances_among

OWN = (1.0, 1.7)
"""From clean video to rough: the usual distance to a person's nearest other walk."""
OTHERS = (3.8, 4.5)
"""And that between two people's walks."""


def roughness_of(people: Sequence[Sequence[Description]]) -> float:
    """Return 0 for clean walks and 1 for rough ones, from a few of each of two or more people.

    Both distances must show it. Changes of clothes lengthen the first alone, and a mixed crowd the
    second.
    """
    owners = np.repeat(range(len(people)), [len(walks) for walks in people])
    distances = distances_among([walk for walks in people for walk in walks])
    same = owners[:, None] == owners
    nearest = np.where(same, distances, np.inf).min(axis=1)
    if np.isinf(nearest).all():
        return 0.0
    own = np.interp(np.median(nearest[np.isfinite(nearest)]), OWN, (0, 1))
    return float(min(own, np.interp(np.median(distances[~same]), OTHERS, (0, 1))))
