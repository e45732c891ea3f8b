"""Shares with confidence intervals, and the two curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Z = 1.959964
"""Standard deviations that hold 95% of a normal distribution."""
MAX_RANK = 10
"""The end of the CMC curve. An event carries fewer candidates than this."""
DET_POINTS = 60
"""Enough for a smooth curve on a logarithmic axis."""


@dataclass(frozen=True, slots=True)
class Share:
    """`count` of `total` judgements, in percent, with a 95% confidence interval."""

    count: int
    total: int
    percent: float
    low: float
    high: float


def share(
    hits: ArrayLike, clusters: Sequence[ArrayLike], most: int, weights: ArrayLike | None = None
) -> Share:
    """Return the share of `hits` that are true, with Wilson's interval.

    Walks of one person succeed or fail together, and so do those against one gallery. `clusters`
    holds such labels for the hits, and the interval takes the sample size that the most uneven
    labelling implies, and at most `most`.

    >>> share([True] * 9 + [False], [range(10)], 10)
    Share(count=9, total=10, percent=90.0, low=59.585, high=98.212)
    """
    hit = np.asarray(hits, dtype=float)
    weight = np.ones(len(hit)) if weights is None else np.asarray(weights, dtype=float)
    weight = weight / weight.sum()
    mean = float(np.average(hit, weights=weight))
    size = float(most)
    for labels in clusters:
        sums = np.bincount(np.unique(labels, return_inverse=True)[1], weight * (hit - mean))
        if 0 < hit.sum() < len(hit) and sums.any():
            size = min(size, mean * (1 - mean) / float(sums @ sums))
    centre = mean + Z**2 / (2 * size)
    reach = Z * (max(mean * (1 - mean), 0) / size + Z**2 / (4 * size**2)) ** 0.5
    low, high = (max(centre + side * reach, 0) / (1 + Z**2 / size) for side in (-1, 1))
    return Share(int(hit.sum()), len(hit), *(round(100 * part, 3) for part in (mean, low, high)))


def cmc(ranks: ArrayLike, people: int) -> list[float]:
    """Return the percentage of walks whose walker is among the first 1, 2, ... candidates.

    >>> cmc([1, 1, 3, np.inf], people=3)
    [50.0, 50.0, 75.0]
    """
    places = np.arange(1, min(people, MAX_RANK) + 1)
    return [round(100 * float(np.mean(np.less_equal(ranks, place))), 2) for place in places]


def det(strangers: ArrayLike, enrolled: ArrayLike) -> list[tuple[float, float]]:
    """Return (percent of strangers named, percent of the enrolled not named) as the bar falls.

    The values are scores. A walk that cannot be named, or not rightly, scores minus infinity.

    >>> det(strangers=[0, 1, 2, 3], enrolled=[4, 2.5, 1.5, -np.inf])
    [(0.0, 75.0), (25.0, 50.0), (50.0, 25.0), (75.0, 25.0), (100.0, 25.0)]
    """
    bars = np.r_[np.sort(strangers)[::-1], -np.inf]
    allowed = np.unique(np.r_[0, np.geomspace(1, len(bars) - 1, DET_POINTS).round().astype(int)])
    points = (
        (np.mean(np.greater(strangers, bar)), np.mean(np.less_equal(enrolled, bar)))
        for bar in bars[allowed]
    )
    return list(
        dict.fromkeys((round(100 * float(x), 3), round(100 * float(y), 3)) for x, y in points)
    )
