"""Tell the silhouettes of one person whose legs swing from those of anything else.

Widths are shares of body height. The limits leave room for coats, bags and ragged masks.
"""

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.heading import BRISK, SIDEWAYS, Heading
from gaitstream.gait.period import legs_of
from gaitstream.gait.walk import SIZE
from gaitstream.vision.drops import Drop
from gaitstream.vision.frame import Mask, Plane

COARSE = SIZE // 2
"""Side of the silhouettes that are checked, which keeps the check cheap."""
BROW, TRUNK, SHINS = slice(1, 4), slice(6, 16), slice(23, 28)
"""Rows of a coarse silhouette."""

TRUNK_WIDTH = (0.07, 0.42)
"""From a slim side view with holes in it to a padded coat from the front."""
SHOULDERS = 0.18
"""The narrowest trunk from the front or back."""
HEAD, SHIN = 0.6, 0.85
"""From there, the head and the shins are under these shares of the trunk's width."""
FLICKER = 0.12
"""And the trunk changes less than this, as variance over area."""
SOLID = 0.68
"""Each row of a trunk has a pixel that is set in at least this share of frames, on average."""
SWINGING_ARMS = 0.28
"""From any side a trunk changes less than this. More comes from other things that join it."""
ONE_HEAD, HOOD = 0.2, 0.28
"""A wider head is suspect, and one wider than a hood is two."""
NO_HEAD = 0.5
"""Even a mask that has lost its head starts narrower than this. Noise and photographs do not."""
LEGS_TOGETHER = 0.23
"""One walker's shins close to less than this in each step. Two walkers' shins never do."""
THIRD_LEG = 0.25
"""Share of frames with three shins, above which a bag or a stick is not the likely cause."""
STILL = 0.02
"""Legs that swing less than this, as variance over area, differ only by noise."""
STRIDING = 0.12
"""The least swing of someone who crosses the picture briskly."""


def shape_fault(silhouettes: Plane, heading: Heading, trusted: bool) -> Drop | None:
    """Return why coarse silhouettes are not one walker's. `trusted` ones are known to be human."""
    frames = silhouettes > 127
    plausible = np.median(_spans(frames[:, BROW])) < NO_HEAD if trusted else _human(frames, heading)
    if not plausible or _two_people(frames):
        return Drop.SHAPE
    legs = legs_of(silhouettes)
    swing = legs.var(axis=0).sum() / max(legs.mean(axis=0).sum(), 1)
    return Drop.NOT_WALKING if swing < (STRIDING if abs(heading.right) > BRISK else STILL) else None


def _human(frames: Mask, heading: Heading) -> bool:
    gei = frames.mean(axis=0)
    return bool(
        gei[TRUNK].mean() > TRUNK_WIDTH[0]
        and np.median(_spans(frames[:, TRUNK])) < TRUNK_WIDTH[1]
        and gei[TRUNK].max(axis=1).mean() > SOLID
        and _flicker(gei) < SWINGING_ARMS
        and np.median(_spans(frames[:, BROW])) < HOOD
        and (abs(heading.right) >= SIDEWAYS or _human_from_the_front(gei))
    )


def _human_from_the_front(gei: NDArray[np.float64]) -> bool:
    """With no stride to see, the shape has to say more: a head, shoulders and a trunk at rest."""
    head, trunk, shins = (gei[rows].mean() for rows in (BROW, TRUNK, SHINS))
    narrow_ends = 0 < head < HEAD * trunk and 0 < shins < SHIN * trunk
    return bool(trunk > SHOULDERS and _flicker(gei) < FLICKER and narrow_ends)


def _flicker(gei: NDArray[np.float64]) -> float:
    return float((gei[TRUNK] * (1 - gei[TRUNK])).sum() / gei[TRUNK].sum())


def _two_people(frames: Mask) -> bool:
    """Any one sign also comes from a poor mask, so it takes two."""
    shins = frames[:, SHINS]
    legs = (shins[..., 1:] & ~shins[..., :-1]).sum(axis=2)
    wide_head = np.median(_spans(frames[:, BROW])) > ONE_HEAD
    apart = np.sort(_spans(shins).mean(axis=1))[len(frames) // 7] > LEGS_TOGETHER
    third_leg = ((legs >= 3).sum(axis=1) >= 2).mean() > THIRD_LEG
    return sum(map(int, (wide_head, apart, third_leg))) >= 2


def _spans(frames: Mask) -> NDArray[np.float64]:
    """Return each row's width from its first pixel to its last."""
    inner = COARSE - frames.argmax(axis=2) - frames[..., ::-1].argmax(axis=2)
    return np.where(frames.any(axis=2), inner / COARSE, 0)
