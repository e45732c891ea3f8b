"""Tell a change of light from a body, and work out how it has changed each part of the scene.

Light multiplies the scene by a factor that varies smoothly, or is even within a patch. A body
replaces the scene and has sharp edges. All pictures here are small ones, and masks are 0 or 1.
"""

import cv2
import numpy as np

from gaitstream.vision.filters import close, largest, mean, smallest, smooth, steepness
from gaitstream.vision.grid import Image

BLACK = 10.0
"""The grey level that no light leaves: between the 0 of full-range video and the 16 of most."""
DIMMEST = 8.0
"""Grey levels above black. Anything darker says nothing of the light."""
STRONG = 0.2
"""The logarithm of a gain. The segmenter sees through weaker light and shade by itself."""
PATCH = 0.04
"""Share of the picture that a patch of light covers at least."""
SOFT = 0.55
"""Just inside its edge, a soft patch has risen by under this share of its middle's height."""
SHOWS_THROUGH = 0.4
"""The gain of an even patch varies by under this share of what the scene under it does."""
SHARP = 0.2
"""The logarithm of a gain. Light that has no hard edge changes by less within three points."""
BODY_WIDTH = 21
"""Points. Sharp edges that are nearer each other than this have a body between them."""


def bodies(seen: Image, expected: Image, people: Image, where: Image | bool = True) -> Image:
    """Return what lies between sharp edges of the gain, with a margin. Only edges `where` count.

    Edges may be further apart in `people`, the boxes of tracks, since a walker may be very near.
    """
    gain = _log_gain(seen, expected)
    grain = 8 / np.maximum(np.minimum(seen, expected) - BLACK, DIMMEST)  # Dark video is noisy.
    edges = ((steepness(gain) > np.maximum(grain / 2, SHARP)) & where).view(np.uint8)
    between = close(edges, BODY_WIDTH, BODY_WIDTH) | close(edges & people, 1, 4 * BODY_WIDTH + 1)
    return largest(smallest(between, 7, 7), 11, 11)


def has_patch(seen: Image, expected: Image, people: Image) -> bool:
    """Say whether a large part of the picture is lit differently, and not by `people`'s shadows."""
    signed = _log_gain(seen, expected)
    gain = np.abs(signed)
    patch = (gain > STRONG / 2).view(np.uint8)
    inner = smallest(patch, 5, 5) > (people & (signed < 0))
    if np.count_nonzero(inner & (gain > STRONG)) < PATCH * gain.size:
        return False
    free = inner > bodies(seen, expected, people)
    core = free & (gain > STRONG)
    if np.count_nonzero(core) < PATCH * gain.size:
        return False
    rim = free & (largest(core.view(np.uint8), 31, 31) > smallest(patch, 7, 7))
    soft = rim.any() and gain[rim].mean() - STRONG / 2 < SOFT * (gain[core].mean() - STRONG / 2)
    return bool(soft or gain[core].std() < SHOWS_THROUGH * _log(expected)[core].std())


def is_switched(seen: Image, expected: Image) -> bool:
    """Say whether most of the picture is lit differently. A plain scene shows no patch then."""
    return bool(abs(np.median(_log_gain(seen, expected)[::4, ::4])) > STRONG)


def light_field(seen: Image, expected: Image, covered: Image) -> Image:
    """Return the gain at each point. Where the scene is `covered`, it is that of the nearest."""
    weights = 1 - covered.astype(np.float32)
    values = _log_gain(seen, expected) * weights
    sums, total = np.zeros_like(values), np.full_like(values, 1e-9)
    for side, share in ((3, 1.0), (11, 1e-1), (31, 1e-2), (91, 1e-4)):
        sums += share * mean(values, side, side)
        total += share * np.abs(mean(weights, side, side))
    return cv2.exp((sums / total).clip(-3, 3))


def _log_gain(seen: Image, expected: Image) -> Image:
    return _log(smooth(seen)) - _log(smooth(expected))


def _log(luma: Image) -> Image:
    return cv2.log(np.maximum(luma - BLACK, DIMMEST))
