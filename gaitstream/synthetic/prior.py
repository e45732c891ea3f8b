"""Build the recogniser's prior from generated walkers: `python -m gaitstream.synthetic.prior`."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaitstream.gait.walk import Cycle, Walk
from gaitstream.recognition.bands import AXES, PRIOR_FILE, Prior, band_cells, cells_of
from gaitstream.recognition.edges import COLUMNS, DIRECTIONS, ROWS, maps_of, sound_frames
from gaitstream.recognition.ranker import Floats
from gaitstream.synthetic.faults import spoil
from gaitstream.synthetic.mannequin import Mannequin
from gaitstream.synthetic.population import Clothes, Figure
from gaitstream.synthetic.projection import HEIGHT_PX, Projection

SEED = 0
PEOPLE = 4000
FRAMES = (15, 17, 19, 21)
"""In a cycle. An odd number shows each step at other phases."""
BETWEEN_DAYS, BETWEEN_WALKS = 0.1, 0.05
"""How much a person's traits vary, as a share of the spread between people."""
REACHED = 0.09
"""A cell of the edge map with a lower mean than this is left out: it holds only noise."""
RIDGE = 0.7
"""Times the mean variance within a person. Real walks also vary in ways that these do not."""
LEVELLING = 0.1
"""0 weighs each axis by how much people differ along it, and 1 weighs all alike."""
VIEW_RIDGE = 0.03
"""Keeps the view's estimate from leaning on details that real walkers do not share."""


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
    """Return one cycle, with a camera's faults."""
    frames = rng.choice(FRAMES)
    phases = rng.random() + np.arange(frames) / frames * rng.normal(1, 0.025)
    body = Mannequin(figure.varied(rng, BETWEEN_WALKS), clothes, phases)
    returning = rng.random() < 0.3
    if returning:  # Mirrored, as ingest does.
        body.centres[..., 2] *= -1
    sweep_deg = rng.uniform(0, 13) * np.sin(np.radians(site.view_deg))
    views_deg = site.view_deg + sweep_deg * rng.permutation(np.linspace(-1, 1, frames))
    seen = Projection(body, views_deg, site.tilt_deg, site.distance)
    cycle = Cycle(spoil(seen, site.roughness, rng), 0.0, 1.1, HEIGHT_PX, 0.0)
    return Walk((cycle,), "right" if returning else "left")


def build_prior(people: int = PEOPLE) -> Prior:
    """Generate the walkers and learn from them. The same number gives the same prior."""
    rng = np.random.default_rng(SEED)
    cells, views = zip(*(_one_person(rng) for _ in range(people)), strict=True)
    return learn_prior(np.array(cells), np.concatenate(views))


def learn_prior(cells: Floats, views_deg: Floats) -> Prior:
    """Learn from maps of shape (people, walks, cells), and each walk's view and tilt."""
    mean = cells.mean(axis=(0, 1), dtype=np.float64).astype(np.float32)
    body = mean[: ROWS * DIRECTIONS * COLUMNS].reshape(ROWS, DIRECTIONS, COLUMNS) > REACHED
    axes = tuple(_axes(cells[:, :, own] - mean[own]) for own in band_cells(body))

    reached = np.flatnonzero(body)
    edges = cells[:, :, reached].reshape(len(views_deg), -1) - mean[reached]
    views = np.c_[90 - abs(views_deg[:, 0] - 90), views_deg].astype(np.float32)
    spread = edges.T @ edges / len(edges) + VIEW_RIDGE * np.eye(len(reached))
    weights = np.linalg.solve(spread, edges.T @ views / len(edges)).astype(np.float32)
    return Prior(body, mean, axes, weights, views.mean(axis=0))


def _one_person(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Film someone twice alike, then on other days, in other clothes and from other angles."""
    figure, clothes, site = Figure.random(rng), Clothes.random(rng), Site.random(rng)
    clothes = clothes.layered(rng) if rng.random() < 0.15 else clothes

    def other_clothes() -> Clothes:
        return Clothes.random(rng).layered(rng) if rng.random() < 0.5 else Clothes.random(rng)

    def nearby(spread_deg: float) -> Site:
        return site.turned(rng.normal(site.view_deg, spread_deg), rng)

    first, *days = (figure.varied(rng, BETWEEN_DAYS) for _ in range(5))
    occasions = (
        (first, clothes, site),
        (first, clothes, replace(site, view_deg=rng.normal(site.view_deg, 4))),
        (first, clothes, nearby(28)),
        (first, clothes, site.turned(rng.uniform(0, 180), rng)),
        (days[0], clothes.layered(rng), nearby(10)),
        (days[1], other_clothes(), nearby(10)),
        (days[2], clothes.layered(rng), site.turned(rng.uniform(0, 180), rng)),
        (days[3], other_clothes(), Site.random(rng)),
    )
    walks = (generated_walk(*occasion, rng) for occasion in occasions)
    cells = [cells_of(maps_of(*sound_frames(walk))) for walk in walks]
    return np.array(cells), np.array([(each.view_deg, each.tilt_deg) for *_, each in occasions])


def _axes(cells: Floats) -> Floats:
    """Whiten by how one person's walks differ, then keep the axes along which people differ.

    They are scaled so that people's squared distance from the mean is 1 on average.
    """
    people = cells.mean(axis=1)
    residuals = (cells - people[:, None]).reshape(-1, cells.shape[-1])
    variances, directions = np.linalg.eigh(residuals.T @ residuals / (len(residuals) - len(people)))
    whitening = directions / np.sqrt(variances + RIDGE * variances.mean())
    spreads, principal = np.linalg.eigh(np.cov(people @ whitening, rowvar=False))
    spreads = np.maximum(spreads[-AXES:], 1e-6)
    weights = np.sqrt(spreads**-LEVELLING / (spreads ** (1 - LEVELLING)).sum())
    axes = whitening @ principal[:, -AXES:] * weights
    return np.pad(axes, ((0, 0), (AXES - axes.shape[1], 0))).astype(np.float32)  # A small band.


if __name__ == "__main__":
    build_prior().save(PRIOR_FILE)
