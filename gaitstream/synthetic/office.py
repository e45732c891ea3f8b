"""Months at one camera: staff who change their clothes, visitors, and a look-alike."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gaitstream.gait.walk import Walk
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.synthetic.filming import BETWEEN_DAYS, Site, generated_walk
from gaitstream.synthetic.population import Clothes, Figure

WARDROBE = 5
"""Outfits that a person owns. Each day they wear one."""
NEW_OUTFIT_DAYS = 20
"""On average, one of them is replaced this often."""
LAYERED = 0.4
"""The share of outfits that have a coat or a bag."""
PASSES = 3
"""Each day, of everyone but the visitors, who pass once."""
LIKENESS = 0.35
"""The look-alike's traits differ from the first person's by this share of the spread between
people. Those that change easily, such as posture and pace, differ as much as a stranger's."""
CYCLES = 2
"""In a walk. Two walks of one occasion then differ about as much as in rough real video."""
CAMERA = "door"


@dataclass(frozen=True, slots=True)
class Passage:
    walk: Walk
    person_id: str | None
    """None for a stranger."""
    look_alike: bool = False


class Office:
    """The same seed gives the same people and walks."""

    def __init__(self, staff: int, visitors: int, seed: int) -> None:
        self._rng, self._visitors = np.random.default_rng(seed), visitors
        self._figures = [Figure.random(self._rng) for _ in range(staff)]
        self._figures.append(self._figures[0].varied(self._rng, LIKENESS))
        self._wardrobes = [[self._outfit() for _ in range(WARDROBE)] for _ in self._figures]

    def enrolment(self, walks: int = 4) -> list[EnrolledWalk]:
        """Film the staff on one day, each in one outfit."""
        return [
            EnrolledWalk(str(number), walk, CAMERA)
            for number, figure in enumerate(self._figures[:-1])
            for walk in self._walks(figure, self._wardrobes[number][0], walks)
        ]

    def next_day(self) -> list[Passage]:
        """Return a day's passages, in random order."""
        rng, passages = self._rng, list[Passage]()
        for number, (figure, wardrobe) in enumerate(
            zip(self._figures, self._wardrobes, strict=True)
        ):
            if rng.random() < 1 / NEW_OUTFIT_DAYS:
                wardrobe[rng.integers(WARDROBE)] = self._outfit()
            twin = figure is self._figures[-1]
            walks = self._walks(figure, wardrobe[rng.integers(WARDROBE)], PASSES)
            passages += [Passage(walk, None if twin else str(number), twin) for walk in walks]
        for _ in range(self._visitors):
            (walk,) = self._walks(Figure.random(rng), self._outfit(), 1)
            passages.append(Passage(walk, None))
        return [passages[index] for index in rng.permutation(len(passages))]

    def _outfit(self) -> Clothes:
        clothes = Clothes.random(self._rng)
        return clothes.layered(self._rng) if self._rng.random() < LAYERED else clothes

    def _walks(self, figure: Figure, clothes: Clothes, walks: int) -> Iterator[Walk]:
        today = figure.varied(self._rng, BETWEEN_DAYS)
        for _ in range(walks):
            parts = [generated_walk(today, clothes, Site(), self._rng) for _ in range(CYCLES)]
            yield Walk(tuple(part.cycles[0] for part in parts), parts[0].direction)
