"""Generated groups of people, each filmed on several days by its own two cameras.

The gate learns from them what a stranger's walk looks like beside a gallery. So they differ in all
that real sites do: how alike the people and their clothes are, how steadily they walk, and how well
they are filmed.
"""

from dataclasses import replace

import numpy as np

from gaitstream.gait.walk import Walk
from gaitstream.synthetic.faults import Faults
from gaitstream.synthetic.filming import Site, generated_cycle
from gaitstream.synthetic.population import AVERAGE, Clothes, Figure

VISITS = ((0, 0, 5), (0, 1, 3), (1, 0, 3), (1, 2, 1))
"""Each person's visits: the camera, the outfit, and how many walks."""
SQUARES = 0.12
"""The share of the first cameras that look down on people who cross in any direction."""

RELATIVES = 0.15
"""The share of people who take after an earlier one."""

Visits = list[list[Walk]]


class Community:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._figure, self._clothes = AVERAGE.kin(rng, 0.6, 0.6), Clothes.random(rng)
        self._builds, self._gaits = rng.uniform(0.6, 1.2), rng.uniform(0.35, 0.9)
        self._tops, self._legwear = rng.uniform(0.4, 1.3), rng.uniform(0.2, 0.9)
        self._between_days, self._between_walks = rng.uniform(0, 0.16), rng.uniform(0.02, 0.07)
        self._changeable, self._unsteady = rng.uniform(0.03, 0.6), rng.uniform(0.05, 0.5)
        self._people = list[Figure]()
        self._layered = rng.uniform(0, 0.35), rng.uniform(0.5, 1), rng.uniform(0.3, 1)
        self._same_day = rng.random() < 0.5
        self._square, self._both_ways = rng.random() < SQUARES, rng.random() < 0.5

        first = replace(Site.random(rng), roughness=rng.uniform(0, 1.5))
        if self._square:
            first = replace(first, tilt_deg=rng.uniform(12, 45))
        turn_deg = rng.choice([4, 18, 50], p=[0.4, 0.4, 0.2]) * rng.normal()
        second = first.turned(first.view_deg + turn_deg, rng)
        faults = Faults.random(first.roughness, rng)
        others = Faults.random(second.roughness, rng) if rng.random() < 0.6 else faults
        self._cameras = (first, faults), (second, others)
        few = rng.random() < (0.5 if self._square else 0.12)
        self._frames = int(rng.integers(5, 12) if few else rng.integers(12, 22))

    def person(self) -> Visits:
        """Draw one more of them, and film their visits."""
        rng = self._rng
        figure = self._newcomer()
        outfits = [self._outfit() for _ in self._layered]
        if self._same_day:
            outfits = outfits[:1] * len(outfits)
        outfits = [
            each.layered(rng) if rng.random() < share else each
            for each, share in zip(outfits, self._layered, strict=True)
        ]
        visits = []
        for camera, outfit, walks in VISITS:
            site, faults = self._cameras[camera]
            today, faults = (
                figure.varied(rng, self._between_days),
                faults.varied(rng, self._changeable),
            )
            worn = outfits[outfit]
            visits.append([self._walk(today, worn, site, faults, n) for n in range(walks)])
        return visits

    def _newcomer(self) -> Figure:
        rng = self._rng
        related = self._people and rng.random() < RELATIVES
        like = self._people[rng.integers(len(self._people))] if related else self._figure
        share = rng.lognormal(0, 0.2)
        self._people.append(like.kin(rng, share * self._builds, share * self._gaits))
        return self._people[-1]

    def _outfit(self) -> Clothes:
        top, legwear = self._clothes.top, self._clothes.legwear
        return replace(
            Clothes.random(self._rng),
            top=top.kin(self._rng, self._tops),
            legwear=legwear.kin(self._rng, self._legwear),
        )

    def _walk(
        self, figure: Figure, clothes: Clothes, site: Site, faults: Faults, number: int
    ) -> Walk:
        rng, view_deg = self._rng, site.view_deg
        returning = self._both_ways and number % 2 == 1
        if self._square:
            view_deg, returning = rng.uniform(0, 180), rng.random() < 0.5
        elif returning:
            view_deg = 180 - view_deg
        site = replace(site, view_deg=rng.normal(view_deg, 2))
        figure, faults = figure.varied(rng, self._between_walks), faults.varied(rng, self._unsteady)
        cycles = (
            generated_cycle(figure, clothes, site, faults, self._frames, returning, rng)
            for _ in range(rng.choice([1, 2], p=[0.25, 0.75]))
        )
        return Walk(tuple(cycles), "right" if returning else "left")
