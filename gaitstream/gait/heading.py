"""Where a track is heading, and whether it keeps a walker's steady pace."""

from dataclasses import dataclass

import numpy as np

from gaitstream.gait.walk import Direction
from gaitstream.vision.drops import Drop
from gaitstream.vision.frame import Series
from gaitstream.vision.silhouette import Trajectory

SIDEWAYS = 0.15
"""Body heights a second across the picture: a walk about 11 degrees off the line of sight."""
IN_DEPTH = 0.025
"""Body heights a second down the picture: feet that approach a waist-high camera from 30 m."""
BRISK = 0.4
"""Body heights a second across the picture, which swaying or a ragged mask does not reach."""
RUNNING = 1.6
"""Body heights a second. Walkers do about 0.8; runners and cyclists do more than this."""
LONGEST_STEP = 0.48
"""Body heights. A whole cycle covers more."""
SIDE_ON = 8
"""A walker who moves this many times more across the picture than down it is seen from the side."""
STRETCHES = 7
"""A cycle's pace is checked in this many parts, each a frame long at the lowest frame rate."""
SLOWING = 0.2
"""A part at under this share of the usual pace is a stop or a turn."""
DEPTH_WEIGHT = 3.0
"""A step towards the camera shows about this many times less than a step across it."""


@dataclass(frozen=True, slots=True)
class Heading:
    """Velocity in body heights a second."""

    right: float
    nearer: float

    @property
    def direction(self) -> Direction:
        if abs(self.right) >= SIDEWAYS:
            return "right" if self.right > 0 else "left"
        if abs(self.nearer) >= IN_DEPTH:
            return "towards" if self.nearer > 0 else "away"
        return "unknown"

    @property
    def side_on(self) -> bool:
        return abs(self.right) > max(SIDEWAYS, SIDE_ON * abs(self.nearer))

    @property
    def longest_step_s(self) -> float:
        """How long one step could last at this pace; 0 if the view does not show the pace."""
        return LONGEST_STEP / abs(self.right) if self.side_on else 0.0

    def turned_from(self, other: "Heading") -> bool:
        """Say whether the two differ by more than 60 degrees, or 90 if both are mostly in depth.

        There a lost foot or a reflection is enough to swing the heading.
        """
        if "unknown" in (self.direction, other.direction):
            return False
        a, b = (complex(each.right, DEPTH_WEIGHT * each.nearer) for each in (self, other))
        cosine = 0.5 if max(abs(self.right), abs(other.right)) > BRISK else 0.0
        return (a * b.conjugate()).real < cosine * abs(a) * abs(b)


def heading_of(path: Trajectory) -> Heading:
    if path.precut:
        return Heading(0.0, 0.0)
    height = float(path.height.mean())
    feet = path.top + path.height
    return Heading(_slope(path.time_s, path.centre) / height, _slope(path.time_s, feet) / height)


def pace_fault(path: Trajectory, trusted: bool) -> Drop | None:
    """Return why `path` is not a steady walk. A `trusted` one may be on the spot."""
    if path.precut:
        return None
    heading = heading_of(path)
    if heading.direction == "unknown" and not trusted:
        return Drop.STANDING
    if abs(heading.right) > RUNNING and not trusted:
        return Drop.TOO_FAST
    steady = _keeps_pace(path) and (trusted or _keeps_depth(path, heading))
    return None if steady else Drop.STANDING


def _keeps_pace(path: Trajectory) -> bool:
    """Say whether a walk across the picture neither stops nor turns back."""
    marks_s = np.linspace(path.time_s[0], path.time_s[-1], STRETCHES + 1)
    moves = np.diff(np.interp(marks_s, path.time_s, path.centre))
    paces = moves / (marks_s[1] - marks_s[0]) / path.height.mean()
    usual = paces[np.abs(paces).argsort()[-2]]  # The quickest may be a slip of the mask.
    return bool(abs(usual) < BRISK or (paces / usual).min() > SLOWING)


def _keeps_depth(path: Trajectory, heading: Heading) -> bool:
    """Say the same of a walk in depth. Feet come down in steps, so whole steps are compared."""
    if abs(heading.right) >= SIDEWAYS:
        return True
    feet, half = path.top + path.height, len(path.top) // 2
    steps = [feet[start : start + half].mean() for start in (0, (half + 1) // 2, len(feet) - half)]
    return bool((np.diff(steps) * heading.nearer > 0).all())


def _slope(time_s: Series, values: Series) -> float:
    offsets = time_s - time_s.mean()
    return float(offsets @ values / (offsets @ offsets))
