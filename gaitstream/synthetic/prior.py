"""Build the recogniser's prior from generated walkers: `python -m gaitstream.synthetic.prior`."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gaitstream.gait.walk import Cycle, Walk
from gaitstream.recognition.bands import AXES, PRIOR_FILE, Prior, band_cells
from gaitstream.recognition.edges import LEGS, edge_map, sound_frames
from gaitstream.recognition.ranker import Floats
from gaitstream.synthetic.body import PLAIN, Outfit, Person, draw, pose
from gaitstream.synthetic.faults import FLOOR_PX, HEIGHT_PX, SIDE_PX, spoil

SEED = 0
SITES = 500
"""Cameras. Two people walk past each."""
WALKS = 6
"""For each person: half in plain clothes, half in any outfit."""
FRAMES = 20
"""In a cycle."""
VARIATION, PACE, STRAY_DEG = 0.2, 0.08, 10.0
"""From one day to another: the spread of a person's traits, step length and angle of path."""
REACHED = 0.06
"""A cell of the edge map with a lower mean than this is left out: it holds only noise."""
ANGLE_RIDGE = 0.05
"""Keeps the angle's estimate from leaning on details that real walkers do not share."""


@dataclass(frozen=True)
class Site:
    """How one camera sees the people who pass it. Distances are in body heights."""

    view_deg: float
    tilt_deg: float
    distance: float
    both_ways: bool

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        """Draw a camera at any angle. A third are at the side, as the manual advises."""
        view_deg = rng.normal(90, 12) if rng.random() < 1 / 3 else rng.uniform(0, 180)
        return cls(view_deg, rng.uniform(0, 16), rng.uniform(2.5, 7), rng.random() < 0.5)


def generated_walk(person: Person, outfit: Outfit, site: Site, rng: np.random.Generator) -> Walk:
    """Return one cycle on some day, with a camera's faults."""
    person = replace(person, hip_swing=person.hip_swing * rng.normal(1, PACE))
    person = person.varied(rng, VARIATION)
    body = pose(person, outfit, rng.random() + np.arange(FRAMES) / FRAMES)
    returning = site.both_ways and rng.random() < 0.5
    view_deg = site.view_deg + rng.normal(0, STRAY_DEG) + 180 * returning
    sweep_deg = rng.uniform(0, 18) * np.sin(np.radians(view_deg))
    views_deg = view_deg + sweep_deg * rng.permutation(np.linspace(-1, 1, FRAMES))
    tilt_deg, feet_xy = site.tilt_deg + rng.normal(0, 2), (SIDE_PX / 2, FLOOR_PX)
    masks = np.zeros((FRAMES, SIDE_PX, SIDE_PX), np.uint8)
    for index, mask in enumerate(masks):
        draw(mask, body, index, feet_xy, HEIGHT_PX, views_deg[index], None, tilt_deg, site.distance)
    silhouettes = spoil(masks[:, :, ::-1] if returning else masks, rng)
    cycle = Cycle(silhouettes, 0.0, person.period_s, HEIGHT_PX, 0.0)
    return Walk((cycle,), "right" if returning else "left")


def build_prior(sites: int = SITES) -> Prior:
    """Generate the walkers and learn from them. The same `sites` gives the same prior."""
    rng = np.random.default_rng(SEED)
    cameras = [Site.random(rng) for _ in range(sites)]
    outlines = np.array([_outlines(site, rng) for site in cameras for _ in range(2)])
    return learn_prior(outlines, np.repeat([site.view_deg for site in cameras], 2))


def learn_prior(outlines: Floats, views_deg: Floats) -> Prior:
    """Learn from edge maps of shape (people, WALKS, ...)."""
    mean = outlines.mean(axis=(0, 1))
    body = mean > REACHED
    flat = outlines.reshape(len(outlines), WALKS, -1)
    axes = tuple(_axes(flat[:, :, cells]) for cells in band_cells(body))

    angles_deg = np.repeat(90 - abs(views_deg - 90), WALKS)
    legs = body.copy()
    legs[: LEGS.start] = False
    cells = outlines[:, :, legs].reshape(len(angles_deg), -1) - mean[legs]
    spread = cells.T @ cells / len(cells) + ANGLE_RIDGE * np.eye(legs.sum())
    weights = np.zeros_like(mean)
    weights[legs] = np.linalg.solve(spread, cells.T @ angles_deg / len(cells))
    return Prior(body, mean, axes, weights, float(angles_deg.mean()))


def _outlines(site: Site, rng: np.random.Generator) -> list[Floats]:
    person, outlines = Person.random(rng), []
    for walk in range(WALKS):
        outfit = PLAIN if walk < WALKS // 2 else Outfit.random(rng)
        outlines.append(edge_map(sound_frames(generated_walk(person, outfit, site, rng))))
    return outlines


def _axes(cells: Floats) -> Floats:
    """Whiten by how one person's walks differ, then keep the axes along which people differ."""
    people = cells.mean(axis=1)
    residuals = (cells - people[:, None]).reshape(-1, cells.shape[-1])
    variances, directions = np.linalg.eigh(residuals.T @ residuals / (len(residuals) - len(people)))
    whitening = directions / np.sqrt(variances + variances.mean())
    _, principal = np.linalg.eigh(np.cov(people @ whitening, rowvar=False))
    axes = whitening @ principal[:, -AXES:]
    return np.pad(axes, ((0, 0), (AXES - axes.shape[1], 0))).astype(np.float32)  # A small band.


if __name__ == "__main__":
    build_prior().save(PRIOR_FILE)
