"""Build the recogniser's prior from generated walkers: `python -m gaitstream.synthetic.prior`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaitstream.recognition.bands import AXES, PRIOR_FILE, PROPORTIONS, Prior, band_cells, cells_of
from gaitstream.recognition.edges import COLUMNS, DIRECTIONS, ROWS, Maps, maps_of, sound_frames
from gaitstream.recognition.ranker import Floats
from gaitstream.synthetic.filming import BETWEEN_DAYS, Site, generated_walk
from gaitstream.synthetic.population import Clothes, Figure

SEED = 0
PEOPLE = 3000
REACHED = 0.09
"""A cell of the edge map with a lower mean than this is left out: it holds only noise."""
RIDGE = 0.6
"""Times the mean variance within a person. Real walks also vary in ways that these do not."""
LEVELLING = 0.15
"""0 weighs each axis by how much people differ along it, and 1 weighs all alike."""
SIDES = 12
"""Walks of each of as many further people, from which the proportions are learnt."""
PROPORTIONS_RIDGE, PROPORTIONS_STRESS = 0.2, 0.3
"""As RIDGE, and the power of people's variance by which each mixture is weighed."""
VIEW_RIDGE = 0.03
"""Keeps the view's estimate from leaning on details that real walkers do not share."""


def build_prior(people: int = PEOPLE) -> Prior:
    """Generate the walkers and learn from them. The same number gives the same prior."""
    rng = np.random.default_rng(SEED)
    cells, views = zip(*(_one_person(rng) for _ in range(people)), strict=True)
    prior = _learn(np.array(cells), np.concatenate(views))
    turned = [list(map(prior.coordinates, _from_all_sides(rng))) for _ in range(people)]
    by_band = np.moveaxis(np.array(turned), 2, 0)
    return replace(prior, proportions=np.array([_proportions(band) for band in by_band]))


def _learn(cells: Floats, views_deg: Floats) -> Prior:
    """Learn from maps of shape (people, walks, cells), and each walk's view and tilt.

    The proportions are left empty.
    """
    mean = cells.mean(axis=(0, 1), dtype=np.float64).astype(np.float32)
    body = mean[: ROWS * DIRECTIONS * COLUMNS].reshape(ROWS, DIRECTIONS, COLUMNS) > REACHED
    axes = tuple(_axes(cells[:, :, own] - mean[own]) for own in band_cells(body))

    reached = np.flatnonzero(body)
    edges = cells[:, :, reached].reshape(len(views_deg), -1) - mean[reached]
    views = np.c_[90 - abs(views_deg[:, 0] - 90), views_deg].astype(np.float32)
    spread = edges.T @ edges / len(edges) + VIEW_RIDGE * np.eye(len(reached))
    weights = np.linalg.solve(spread, edges.T @ views / len(edges)).astype(np.float32)
    return Prior(body, mean, axes, np.zeros(0, np.float32), weights, views.mean(axis=0))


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
    return np.array(cells, np.float16), np.array(
        [(each.view_deg, each.tilt_deg) for *_, each in occasions]
    )


def _from_all_sides(rng: np.random.Generator) -> Iterator[Maps]:
    """Film someone from every angle, half of the time in their usual clothes."""
    figure, usual, site = Figure.random(rng), Clothes.random(rng), Site.random(rng)
    for view_deg in (np.arange(SIDES) + rng.random(SIDES)) / SIDES * 196 - 8:
        clothes = (usual, usual, usual.layered(rng), Clothes.random(rng))[rng.integers(4)]
        today, seen = figure.varied(rng, BETWEEN_DAYS), site.turned(view_deg, rng)
        yield maps_of(*sound_frames(generated_walk(today, clothes, seen, rng)))


def _proportions(points: Floats) -> Floats:
    """Return the mixtures of a band's axes that best tell people apart from any side."""
    axes, spreads = _discriminants(points, PROPORTIONS_RIDGE)
    spreads = np.maximum(spreads[-PROPORTIONS:] - 1 / SIDES, 1e-6)  # That much is noise.
    return np.asarray(axes[:, -PROPORTIONS:] * spreads**PROPORTIONS_STRESS, np.float32)


def _axes(cells: Floats) -> Floats:
    """Return a band's axes, scaled so that people's squared distance from the mean averages 1."""
    axes, spreads = _discriminants(cells, RIDGE)
    spreads = np.maximum(spreads[-AXES:], 1e-6)
    axes = axes[:, -AXES:] * np.sqrt(spreads**-LEVELLING / (spreads ** (1 - LEVELLING)).sum())
    return np.pad(axes, ((0, 0), (AXES - axes.shape[1], 0))).astype(np.float32)  # A small band.


def _discriminants(walks: Floats, ridge: float) -> tuple[Floats, Floats]:
    """Whiten by how one person's walks differ, then find the axes along which people differ.

    `walks` has shape (people, walks, numbers). Return the axes and people's variance along each,
    the greatest last.
    """
    people = walks.mean(axis=1)
    residuals = (walks - people[:, None]).reshape(-1, walks.shape[-1])
    variances, directions = np.linalg.eigh(residuals.T @ residuals / (len(residuals) - len(people)))
    whitening = directions / np.sqrt(variances + ridge * variances.mean())
    spreads, principal = np.linalg.eigh(np.cov(people @ whitening, rowvar=False))
    return whitening @ principal, spreads


if __name__ == "__main__":
    build_prior().save(PRIOR_FILE)
