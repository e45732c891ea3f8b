"""What the outlines of people say of the camera. Specks and other things are left out."""

from statistics import median

import numpy as np

from gaitstream.extraction.extractor import Observation
from gaitstream.inspection.spread import Spread
from gaitstream.vision import boxes
from gaitstream.vision.drops import Drop
from gaitstream.vision.figures import Figure, figure_of

ADULT_M = 1.7
"""The height that every walker is taken to have."""
DEPTH = 0.2
"""Body heights by which feet must differ down the picture to show the perspective."""
HIGHEST_M = 10.0
"""From higher up, or looking steeply down, people are nearly one size wherever they stand."""
SHAPELESS = 0.5
"""What an outline that is not a person's shape counts for. With feet together, good ones fail."""
JUMP = 0.06
"""Share by which a body's height cannot change between two frames."""


class People:
    """Keeps an even sample of them."""

    def __init__(self) -> None:
        self._heights = Spread[int](200)
        self._places = Spread[tuple[float, float, float]](100)
        """The column and the row of the feet, and the height there."""
        self._last: dict[int, float] = {}
        self._outlines, self._poor = 0, 0.0

    def see(self, tracks: list[Observation]) -> None:
        last, self._last = self._last, {}
        for seen in tracks:
            if seen.person and seen.drop != Drop.AT_SIDE and self._heights.wants_next():
                self._heights.add(boxes.height(seen.box_xyxy))
            if not seen.person or (outline := seen.outline) is None or outline.precut:
                continue
            height = self._last[seen.number] = outline.bottom - outline.top
            figure, jump = figure_of(outline.mask), abs(height / last.get(seen.number, height) - 1)
            self._outlines += 1
            self._poor += 1 if jump > JUMP else SHAPELESS * (figure == Figure.THING)
            if figure == Figure.WHOLE and self._places.wants_next():
                self._places.add((outline.centre, outline.bottom, height))

    @property
    def height_px(self) -> int | None:
        return round(median(self._heights.items)) if self._heights.items else None

    @property
    def poor_share(self) -> float:
        """Of their outlines, how many are not a person's shape or jump in height."""
        return self._poor / max(self._outlines, 1)

    def camera_height_m(self, roll_deg: float) -> float | None:
        """Above the floor, or None if everyone kept to one distance.

        A person's height in the picture grows with their feet's row as ADULT_M over this.
        """
        if len(self._places.items) < 10:
            return None
        columns, rows, heights = np.array(self._places.items).T
        rows += columns * np.tan(np.radians(roll_deg))
        further = rows[:, None] - rows
        apart = further > DEPTH * np.median(heights)
        if apart.mean() < 0.03:
            return None
        growth = float(np.median((heights[:, None] - heights)[apart] / further[apart]))
        return round(ADULT_M / max(growth, ADULT_M / HIGHEST_M), 1)
