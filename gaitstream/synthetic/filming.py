"""A generated person's silhouettes, as one camera sees them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitstream.gait.walk import Cycle, Walk
from gaitstream.synthetic.faults import Faults, spoil
from gaitstream.synthetic.mannequin import Mannequin
from gaitstream.synthetic.population import Clothes, Figure
from gaitstream.synthetic.projection import HEIGHT_PX, Projection

FRAMES = (15, 17, 19, 21)
"""In a cycle. An odd number shows each step at other phases."""
BETWEEN_DAYS, BETWEEN_WALKS = 0.1, 0.05
"""How much a person's traits vary, as a share of the spread between people."""


@dataclass(frozen=True)
class Site:
    """How one camera sees the people who pass it."""

    view_deg: float = 90.0
    tilt_deg: float = 8.0
    distance: float = 4.0
    """In body heights."""
    roughness: float = 1.0

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        """Draw a camera at any angle. A third are at the side, and as many look steeply down."""
        view_deg = rng.normal(90, 12) if rng.random() < 0.35 else rng.uniform(-8, 188)
        tilt_deg = rng.uniform(0, 16) if rng.random() < 0.7 else rng.uniform(12, 45)
        return cls(view_deg, tilt_deg, rng.uniform(2.5, 8), rng.uniform(0.3, 1.7))

    def turned(self, view_deg: float, rng: np.random.Generator) -> "Site":
        """Return a camera at about this height, and at another angle."""
        view_deg, tilt_deg = min(max(view_deg, -8), 188), rng.normal(self.tilt_deg, 3)
        return Site(view_deg, tilt_deg, self.distance, rng.uniform(0.3, 1.7))


def generated_walk(figure: Figure, clothes: Clothes, site: Site, rng: np.random.Generator) -> Walk:
    """Return one cycle, with faults of its own."""
    returning, faults = rng.random() < 0.3, Faults.random(site.roughness, rng)
    today = figure.varied(rng, BETWEEN_WALKS)
    cycle = generated_cycle(today, clothes, site, faults, rng.choice(FRAMES), returning, rng)
    return Walk((cycle,), "right" if returning else "left")


def generated_cycle(
    figure: Figure,
    clothes: Clothes,
    site: Site,
    faults: Faults,
    frames: int,
    returning: bool,
    rng: np.random.Generator,
) -> Cycle:
    phases = rng.random() + np.arange(frames) / frames * rng.normal(1, 0.025)
    body = Mannequin(figure, clothes, phases)
    if returning:  # Mirrored, as ingest does.
        body.centres[..., 2] *= -1
    sweep_deg = rng.uniform(0, 13) * np.sin(np.radians(site.view_deg))
    views_deg = site.view_deg + sweep_deg * rng.permutation(np.linspace(-1, 1, frames))
    seen = Projection(body, views_deg, site.tilt_deg, site.distance)
    return Cycle(spoil(seen, faults, rng), 0.0, 1.1, HEIGHT_PX, 0.0)
