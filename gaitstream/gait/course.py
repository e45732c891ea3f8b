"""Where someone went across the floor: which way, by what path, and over which lines."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.walk import Direction
from gaitstream.settings.lines import Line
from gaitstream.vision.frame import Box

Way = Literal["in", "out"]
Samples = NDArray[np.float64]

CLEAR = 0.05
"""Body heights, about 9 cm. Feet count as on one side of a line only this far from it."""
KEPT_FRAMES = 3000
"""Two minutes of positions: longer than a walk and the pause that ends it."""
PATH_POINTS = 5
FOCAL_LENGTH = 0.8
"""In picture widths: a lens that takes in 64 degrees. A longer one shows less change of size."""
SLOW_PACE = 0.6
"""Body heights a second, or about 1 m/s. What is not seen of it across the picture is in depth."""
GROWTH = 0.02
"""A body whose height changes by this share has come nearer or gone further."""
SLOPE = 0.15
"""So have feet that move this steeply, which a camera's roll seldom explains."""
DEPTH_PER_DROP = (2.0, 8.0)
"""How far feet go in depth for each body height down the picture: from a camera that looks down
at 30 degrees, to a low one far away."""
LEAST_TRAVEL = 0.1
"""Body heights. Less is no way at all."""


@dataclass(frozen=True, slots=True)
class Course:
    """What an event says of a passage besides who it was."""

    frame_size: tuple[int, int] | None = None
    """Width and height of the upright picture."""
    direction: Direction | None = None
    """Across the floor. `Walk.direction` is across the picture, and goes with the mirroring."""
    path: tuple[tuple[int, int], ...] = ()
    """The feet in pixels, at even intervals from the passage's start to its end."""
    crossed: dict[str, Way] = field(default_factory=dict)
    """In the order of crossing. A line that was crossed and crossed back is left out."""


class Trail:
    """One track's positions over time."""

    def __init__(self, lines: Mapping[str, Line]) -> None:
        self.latest_s = -np.inf
        self._lines = lines
        self._frame_size: tuple[int, int] | None = None
        self._feet: deque[tuple[float, float, float, float]] = deque(maxlen=KEPT_FRAMES)
        self._bodies: deque[tuple[float, float, float, float]] = deque(maxlen=KEPT_FRAMES)
        """Both hold the time, the feet's x and y, and the height."""

    def note_box(self, time_s: float, box: Box, frame_size: tuple[int, int]) -> None:
        """Take any frame's box: at a door, a line is often crossed with the body cut off."""
        self.latest_s, self._frame_size = time_s, frame_size
        if self._lines:
            self._feet.append((time_s, (box[0] + box[2]) / 2, box[3], box[3] - box[1]))

    def note_body(self, time_s: float, centre: float, top: float, bottom: float) -> None:
        """Take a frame in which the body is whole."""
        self._bodies.append((time_s, centre, bottom, bottom - top))

    def follow(self, earlier: "Trail") -> None:
        """Put the positions of a track that this one carries on before its own."""
        self._feet = deque([*earlier._feet, *self._feet], KEPT_FRAMES)
        self._bodies = deque([*earlier._bodies, *self._bodies], KEPT_FRAMES)

    def course(self, walked_s: tuple[float, float], owned_s: tuple[float, float]) -> Course:
        """Sum up a passage. It takes the crossings in `owned_s`, which may reach beyond it."""
        if (size := self._frame_size) is None:
            return Course()
        feet, bodies = (np.array(each).reshape(-1, 4) for each in (self._feet, self._bodies))
        nets = {
            name: _net_crossing(line, size, feet, owned_s) for name, line in self._lines.items()
        }
        in_order = sorted((net, name) for name, net in nets.items() if net)
        crossed = {name: way for (_, way), name in in_order}
        walked = bodies[(bodies[:, 0] >= walked_s[0]) & (bodies[:, 0] <= walked_s[1])]
        if len(walked) < 3:
            return Course(size, crossed=crossed)
        marks_s = np.linspace(*walked_s, PATH_POINTS)
        x, y = (np.interp(marks_s, walked[:, 0], walked[:, axis]) for axis in (1, 2))
        path = tuple((round(a), round(b)) for a, b in zip(x, y, strict=True))
        return Course(size, _direction(walked, size[0]), path, crossed)


def _direction(samples: Samples, width: int) -> Direction | None:
    """Say whether the walk went further across or in depth. Lengths are in body heights."""
    third = len(samples) // 3
    (t0, x0, y0, h0), (t1, x1, y1, h1) = (
        np.median(part, axis=0) for part in (samples[:third], samples[-third:])
    )
    right, drop, growth = np.array([x1 - x0, y1 - y0, h1 - h0]) / ((h0 + h1) / 2)
    # Perspective makes someone who comes straight down a corridor drift outwards.
    across = min(abs(right), abs((x1 - width / 2) / h1 - (x0 - width / 2) / h0))
    # The feet tell which way in depth. The size, or else the pace, tells how far.
    depth = 0.0
    if growth * np.sign(drop) > GROWTH or abs(drop) > SLOPE * abs(right):
        by_pace = np.sqrt(max((SLOW_PACE * (t1 - t0)) ** 2 - across**2, 0))
        depth = max(FOCAL_LENGTH * width * abs(1 / h0 - 1 / h1), by_pace)
    depth = np.clip(depth, *(abs(drop) * scale for scale in DEPTH_PER_DROP))
    if max(depth, across) < LEAST_TRAVEL:
        return None
    if depth > across:
        return "towards" if drop > 0 else "away"
    return "right" if right > 0 else "left"


def _net_crossing(
    line: Line, frame_size: tuple[int, int], feet: Samples, owned_s: tuple[float, float]
) -> tuple[float, Way] | None:
    """Return the last time that the feet went over the line, unless that only undid the first."""
    width, height = frame_size
    start, end = (complex(x * width, y * height) for x, y in (line.start, line.to))
    # The real part runs along the line from 0 to 1, and the imaginary part to its right.
    places = (feet[:, 1] + 1j * feet[:, 2] - start) / (end - start)
    clear = np.abs(places.imag * (end - start)) >= CLEAR * feet[:, 3]
    places, times_s = places[clear], feet[clear, 0]
    crossings: list[tuple[float, Way]] = []
    for index in np.flatnonzero(places.imag[:-1] * places.imag[1:] < 0):
        before, after, time_s = places[index], places[index + 1], float(times_s[index + 1])
        along = (before + (after - before) * before.imag / (before.imag - after.imag)).real
        if 0 <= along <= 1 and owned_s[0] < time_s <= owned_s[1]:
            crossings.append((time_s, "in" if (after.imag > 0) == line.inside_is_right else "out"))
    return crossings[-1] if crossings and crossings[0][1] == crossings[-1][1] else None
