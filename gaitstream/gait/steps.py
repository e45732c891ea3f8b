"""Know a walker by the beat of their steps, where their shape does not show a person.

A head rises and falls with each step, and the feet part and meet. Nothing on wheels or on water
does either while it keeps a walker's pace.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gaitstream.gait.fragments import MAX_GAP_S
from gaitstream.vision import boxes
from gaitstream.vision.frame import Box, Series
from gaitstream.vision.segmentation.framing import MIN_HEIGHT_PX
from gaitstream.vision.segmentation.outline import Outline

KEPT = 150
"""Frames. The latest are kept."""
WINDOW_S = 1.4
"""Two or three steps."""
FEWEST = 12
"""Frames in a window. Fewer would follow a beat by chance."""
BEATS_HZ = np.arange(1.0, 2.85, 0.1)
STEPS_HZ = (1.45, 2.45)
"""Of the beats that are tried, those that are walking. The others take up drift and noise."""
PASSING = 0.8
"""Lengths that a walker gets from where they were. A hand that reaches in goes back again."""
REGULAR = 0.6
"""Share of the variance about a smooth path that the beat must explain."""


@dataclass(frozen=True, slots=True)
class Sign:
    """What a kind of walker shows. Lengths are shares of their own, from head to foot."""

    slimmest: float
    """Length over width, at the least."""
    pace: tuple[float, float]
    """Lengths a second."""
    amplitude: tuple[float, float]


BOB = Sign(slimmest=0.9, pace=(0.8, 4.5), amplitude=(0.012, 0.1))
"""Of as much as shows of someone, from the head and shoulders to the upper body."""
STRIDE = Sign(slimmest=0.6, pace=(0.45, 1.5), amplitude=(0.03, 0.15))
"""Of a blob's upper or lower edge. A shadow often makes the blob wide, and hides its other edge."""
FEET = Sign(slimmest=0.9, pace=(0.35, 1.6), amplitude=(0.04, 0.25))
"""Of how far apart they are, where leaves or a pram spoil the rest of the outline."""

Sample = tuple[float, float, float, float, float]
"""The time, the place along the way, what may swing, the length and the width."""


class Steps:
    """For one track. Noting is cheap, and the rest is done once, when the track has ended."""

    def __init__(self) -> None:
        self._heads: deque[Sample] = deque(maxlen=KEPT)
        self._feet: deque[Sample] = deque(maxlen=KEPT)
        self._blobs: deque[tuple[float, Box]] = deque(maxlen=KEPT)

    def note_outline(self, outline: Outline) -> None:
        width, height = outline.mask.shape[1] * outline.pixel_xy[0], outline.bottom - outline.top
        self._heads.append((outline.time_s, outline.centre, outline.top, height, width))
        left, _, apart, _ = cv2.boundingRect(outline.mask[-(len(outline.mask) // 6 + 1) :])
        across = outline.pixel_xy[0]
        middle = outline.origin_xy[0] + (left + apart / 2) * across
        self._feet.append((outline.time_s, middle, apart * across, height, width))

    def note_blob(self, time_s: float, box: Box) -> None:
        self._blobs.append((time_s, box))

    def bobs(self) -> bool:
        """Say whether its top rose and fell as a head does, while it crossed the picture."""
        return _shows(BOB, self._heads)

    def strides(self) -> bool:
        """Say whether its lower end opened and closed as feet do, while it crossed the picture."""
        return _shows(FEET, self._feet)

    def strides_sideways(self) -> bool:
        """Say whether it went up or down the picture in surges, as the foot in front does."""
        if not self._blobs:
            return False
        left, top, right, bottom = np.subtract(self._blobs[-1][1], self._blobs[0][1])
        straight = abs(left + right) < abs(top + bottom)
        return straight and any(_shows(STRIDE, self._edge(side)) for side in (1, 3))

    def _edge(self, side: int) -> list[Sample]:
        return [
            (time_s, box[side], box[side], boxes.width(box), boxes.height(box))
            for time_s, box in self._blobs
        ]


def _shows(sign: Sign, samples: Sequence[Sample]) -> bool:
    if len(samples) < FEWEST:
        return False
    table = np.array(samples)
    if abs(table[-1, 1] - table[0, 1]) < PASSING * np.median(table[:, 3]):
        return False
    ends = np.searchsorted(table[:, 0], table[:, 0] + WINDOW_S) + 1
    for start in range(0, int(np.count_nonzero(ends <= len(table))), FEWEST // 4):
        time_s, place, swing, lengths, widths = table[start : ends[start]].T
        length = lengths.mean()
        pace = abs(place[-1] - place[0]) / (time_s[-1] - time_s[0]) / length
        if (
            sign.pace[0] < pace < sign.pace[1]
            and length > max(sign.slimmest * widths.mean(), MIN_HEIGHT_PX)
            and len(time_s) >= FEWEST
            and np.diff(time_s).max() < MAX_GAP_S
            and sign.amplitude[0] < _step_amplitude(time_s, swing) / length < sign.amplitude[1]
        ):
            return True
    return False


def _step_amplitude(time_s: Series, values: Series) -> float:
    """Return the amplitude of the sine that fits best, or 0 unless it is a clear beat of steps."""
    offsets_s = time_s - time_s.mean()
    smooth = np.linalg.qr(np.vander(offsets_s, 3))[0]
    roughness = np.eye(len(values)) - smooth @ smooth.T
    turns = 2 * np.pi * np.outer(BEATS_HZ, offsets_s)
    waves, rough = roughness @ np.stack([np.cos(turns), np.sin(turns)], axis=2), roughness @ values
    weights = np.linalg.pinv(waves) @ rough
    explained = np.vecdot(weights, rough @ waves)
    best = explained.argmax()
    clear = explained[best] > REGULAR * (rough @ rough)
    stepping = clear and STEPS_HZ[0] < BEATS_HZ[best] < STEPS_HZ[1]
    return float(np.hypot(*weights[best])) if stepping else 0.0
