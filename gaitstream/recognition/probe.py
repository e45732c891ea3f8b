"""One or more walks of one walker, as they are compared with the gallery."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitstream.gait.walk import Direction
from gaitstream.recognition.bands import BANDS, WEIGHTS
from gaitstream.recognition.description import Description, Flags, describe
from gaitstream.recognition.golden_ratio import ClothingType, subset_parts
from gaitstream.recognition.occasions import Occasion, pooled
from gaitstream.recognition.ranker import Floats

CLOTHED_WEIGHT = 0.5
"""For a band outside the walk's golden-ratio subset. Not 0: the same coat may be enrolled."""


def _subset_weights(clothing: ClothingType) -> Floats:
    if clothing == ClothingType.SHORT:  # No hem was found.
        return WEIGHTS
    free = subset_parts(min(clothing, ClothingType.LONGER))  # The feet always show.
    weights = WEIGHTS * [
        1 if set(band.parts) <= set(free) else CLOTHED_WEIGHT for band in BANDS.values()
    ]
    return np.asarray(weights / weights.sum(), np.float32)


_SUBSET_WEIGHTS = {int(clothing): _subset_weights(clothing) for clothing in ClothingType}


@dataclass(frozen=True, slots=True, eq=False)
class Probe:
    points: Floats
    """Shape (bands, AXES)."""
    visible: Flags
    weights: Floats
    """Each band's say, by the clothing type."""
    walks: int
    view: Floats
    sparse: float
    directions: frozenset[Direction]
    alternatives: tuple[Floats, ...] = ()
    """Other readings of a single walk."""
    adapted: Floats | None = None
    """The points with their camera's shift taken off."""


def probe_of(walks: Sequence[Description]) -> Probe:
    """Average the walks."""
    first = walks[0]
    mean, counts = pooled(walks) if len(walks) > 1 else (first.coordinates, first.visible)
    return Probe(
        points=mean,
        visible=np.asarray(counts > 0),
        weights=_SUBSET_WEIGHTS[first.clothing],
        walks=len(walks),
        view=first.view,
        sparse=min(walk.sparse for walk in walks),
        directions=frozenset(walk.direction for walk in walks),
        alternatives=first.alternatives if len(walks) == 1 else (),
    )


def probe_from(*occasions: Occasion) -> Probe:
    """Average enrolled walks, to judge them against the rest of the gallery."""
    return probe_of([describe(each.walk) for occasion in occasions for each in occasion.walks])
