"""A generated camera view: a wall, a floor, and walkers who pass."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from gaitstream.synthetic.body import PLAIN, Capsule, Outfit, Person, draw, pose, stride

Image = NDArray[np.uint8]
Colour = tuple[int, int, int]
"""Blue, green, red."""

OFFSTAGE = 0.35
"""Body heights from a walker's middle to their furthest toe or bag."""
POSES = 100
"""Frames for which a walker is posed at once."""
NOISE_PATTERNS = 7
"""Sensor noise is drawn this many times and reused at random, which is far quicker."""


@dataclass(frozen=True)
class Passage:
    """One person's way across the picture."""

    person: Person
    outfit: Outfit = PLAIN
    start_s: float = 1.0
    rightwards: bool = False
    height: float = 0.6
    """The walker's height, as a share of the picture's."""
    floor: float = 0.88
    """Where the feet are, as a share of the picture's height."""
    start_x: float | None = None
    """A share of the picture's width. None starts just outside it."""
    pause_s: tuple[float, float] | None = None
    """Stand still after walking for this long, and for this long."""
    turn_s: float | None = None
    """Turn back after walking for this long."""
    top: Colour = (120, 70, 40)
    trousers: Colour = (55, 45, 45)

    @cached_property
    def speed(self) -> float:
        """Body heights a second."""
        return stride(self.person) / self.person.period_s

    @cached_property
    def colours(self) -> Image:
        """A colour for each material."""
        shoes, skin, hair, bag = (30, 30, 30), (95, 120, 165), (25, 30, 40), (35, 60, 110)
        return np.array([self.trousers, shoes, skin, hair, self.top, bag], np.uint8)

    def walked_s(self, time_s: float) -> float:
        """Return how long the person has spent walking by `time_s`."""
        elapsed_s = time_s - self.start_s
        after_s, for_s = self.pause_s or (0.0, 0.0)
        return elapsed_s - min(max(elapsed_s - after_s, 0.0), for_s)


@dataclass(frozen=True)
class Scene:
    """A fixed camera's footage.

    >>> scene = Scene((Passage(Person()),), size=(320, 180))
    >>> scene.frame(2.0).shape, bool(scene.truth(2.0).any()), bool(scene.truth(0.5).any())
    ((180, 320, 3), True, False)
    """

    passages: tuple[Passage, ...] = ()
    size: tuple[int, int] = (640, 360)
    """Width and height."""
    fps: float = 25.0
    seconds: float | None = None
    """None lasts until a second after the last walker has left."""
    noise: float = 2.0
    """Standard deviation of the sensor's noise, in grey levels."""
    seed: int = 0

    @cached_property
    def duration_s(self) -> float:
        if self.seconds is not None:
            return self.seconds
        return max(map(self.leaves_s, self.passages), default=0.0) + 1.0

    @cached_property
    def background(self) -> Image:
        """The empty view: a panelled wall over a tiled floor."""
        width, height = self.size
        rng = np.random.default_rng(self.seed)
        image = np.full((height, width, 3), (188, 198, 204), np.uint8)
        horizon, line = round(0.7 * height), max(height // 360, 1)
        image[horizon:] = (158, 164, 166)
        for x in np.linspace(0, width, 9).astype(int).tolist():
            cv2.line(image, (x, 0), (x, horizon), (170, 180, 186), line)
            near_x = round(width / 2 + 1.8 * (x - width / 2))
            cv2.line(image, (x, horizon), (near_x, height), (140, 146, 148), line, cv2.LINE_AA)
        for left in (0.14, 0.64):
            corners = (np.array([(left, 0.08), (left + 0.22, 0.34)]) * self.size).astype(int)
            cv2.rectangle(image, corners[0], corners[1], (228, 216, 196), cv2.FILLED)
            cv2.rectangle(image, corners[0], corners[1], (135, 140, 145), 2 * line)
        cv2.line(image, (0, horizon), (width, horizon), (125, 130, 135), 3 * line)
        mottle = cv2.resize(rng.normal(0, 3, (45, 80)), self.size, interpolation=cv2.INTER_CUBIC)
        return np.asarray(np.clip(image + mottle[..., None], 0, 255), np.uint8)

    def frames(self) -> Iterator[Image]:
        """Yield every frame."""
        for index in range(round(self.duration_s * self.fps)):
            yield self.frame(index / self.fps)

    def frame(self, time_s: float) -> Image:
        """Return the BGR picture at `time_s`."""
        image = self.background.copy()
        for passage in sorted(self.passages, key=lambda passage: passage.floor):
            self._draw(image, passage, time_s, passage.colours)
        rng = np.random.default_rng([self.seed, round(time_s * 1000)])
        up, down = rng.choice(NOISE_PATTERNS, 2, replace=False)
        noisy = cv2.subtract(cv2.add(image, self._grain[up]), self._grain[down])
        return np.asarray(noisy, np.uint8)

    def truth(self, time_s: float) -> Image:
        """Return the true foreground at `time_s`: 255 on the walkers."""
        mask = np.zeros(self.size[::-1], np.uint8)
        for passage in self.passages:
            self._draw(mask, passage, time_s, None)
        return mask

    def leaves_s(self, passage: Passage) -> float:
        """Return when the walker is out of the picture again."""
        margin_px, start_px, speed_px = self._path(passage)
        if passage.turn_s is not None:
            start_px, speed_px = start_px + 2 * speed_px * passage.turn_s, -speed_px
        exit_px = self.size[0] + margin_px if speed_px > 0 else -margin_px
        standing_s = passage.pause_s[1] if passage.pause_s else 0.0
        return passage.start_s + standing_s + (exit_px - start_px) / speed_px

    @cached_property
    def _grain(self) -> list[Image]:
        rng = np.random.default_rng(self.seed)
        spread = self.noise / np.sqrt(2)
        patterns = spread * (3 + rng.standard_normal((NOISE_PATTERNS, *self.size[::-1]), "f"))
        return [np.dstack([grain] * 3) for grain in patterns.round().clip(0, 255).astype(np.uint8)]

    def _path(self, passage: Passage) -> tuple[float, float, float]:
        """Return the margin outside the picture, the starting x and the signed speed, in pixels."""
        width, height_px = self.size[0], passage.height * self.size[1]
        margin_px = OFFSTAGE * height_px
        outside_px = -margin_px if passage.rightwards else width + margin_px
        start_px = outside_px if passage.start_x is None else passage.start_x * width
        return margin_px, start_px, passage.speed * height_px * (1 if passage.rightwards else -1)

    def _draw(self, image: Image, passage: Passage, time_s: float, colours: Image | None) -> None:
        if not passage.start_s <= time_s <= self.leaves_s(passage):
            return
        _, start_px, speed_px = self._path(passage)
        walked_s = passage.walked_s(time_s)
        back_s = 0.0 if passage.turn_s is None else max(walked_s - passage.turn_s, 0.0)
        feet_xy = (start_px + speed_px * (walked_s - 2 * back_s), passage.floor * self.size[1])
        view_deg = 270 if passage.rightwards != (back_s > 0) else 90
        body, index = self._posed(passage, time_s)
        draw(image, body, index, feet_xy, passage.height * self.size[1], view_deg, colours)

    def _posed(self, passage: Passage, time_s: float) -> tuple[list[Capsule], int]:
        """Return some poses, and which is that at `time_s`. A hundred cost little more than one."""
        frame = round(time_s * self.fps)
        if frame / self.fps != time_s:
            return _poses(passage, [time_s]), 0
        return _poses_from(passage, self.fps, frame - frame % POSES), frame % POSES


@lru_cache(16)
def _poses_from(passage: Passage, fps: float, frame: int) -> list[Capsule]:
    return _poses(passage, [index / fps for index in range(frame, frame + POSES)])


def _poses(passage: Passage, times_s: list[float]) -> list[Capsule]:
    walked_s = np.array([passage.walked_s(time_s) for time_s in times_s])
    return pose(passage.person, passage.outfit, walked_s / passage.person.period_s)
