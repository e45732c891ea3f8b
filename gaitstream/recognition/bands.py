"""The bands of the body that are compared one by one, and the prior that says how.

The prior comes from generated walkers alone (`gaitstream.synthetic.prior`). For each band it holds
the directions in which people differ, scaled so that those which a coat, a bag, the angle or a
ragged outline also move count for little.
"""

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaitstream.recognition.edges import Maps
from gaitstream.recognition.ranker import Floats

PRIOR_FILE = Path(__file__).with_name("prior.npz")
AXES = 96
"""Numbers that describe one band. Accuracy is level from here up."""
PROPORTIONS = 48
"""Those mixtures of them that change least with the view."""


class Band(NamedTuple):
    """Rows of the edge map, and the golden-ratio parts that lie in them."""

    rows: Sequence[int]
    parts: tuple[int, ...]
    weight: float
    """Its say in the evidence."""
    motion: bool = False
    """It is cut from the motion map."""


BANDS = {
    "crown": Band(range(3), (1,), 1.5),
    "head": Band(range(6), (1,), 1),
    "chest": Band(range(5, 10), (2,), 1),
    "waist": Band(range(10, 15), (2,), 1),
    "hips": Band(range(15, 20), (3, 4), 1),
    "knees": Band(range(20, 25), (5,), 1),
    "calves": Band(range(23, 28), (5, 6), 1),
    "feet": Band(range(27, 32), (6,), 1),
    "upper body": Band(range(20), (1, 2, 3, 4), 2),
    "legs": Band(range(20, 32), (5, 6), 1),
    "head and legs": Band([*range(3), *range(20, 32)], (1, 5, 6), 1.5),
    "arm swing": Band(range(6, 20), (2, 3, 4), 1, motion=True),
    "knee swing": Band(range(18, 26), (5,), 0.5, motion=True),
    "foot swing": Band(range(26, 32), (6,), 1.5, motion=True),
    "leg swing": Band(range(20, 32), (5, 6), 0.5, motion=True),
}
"""They overlap where clothes change least, so that the head and the legs count more than once.

"Head and legs" is what a long coat leaves free: the golden-ratio subset, compared as a whole."""
WEIGHTS = np.array([band.weight for band in BANDS.values()], np.float32)
WEIGHTS /= WEIGHTS.sum()
MOTION = np.array([band.motion for band in BANDS.values()])


def rows_within(low: int, high: int) -> Floats:
    """Return each band's share of rows that lie in this range."""
    shares = [np.mean([low <= row < high for row in band.rows]) for band in BANDS.values()]
    return np.array(shares, np.float32)


def cells_of(maps: Maps) -> Floats:
    """Return both maps as one vector."""
    return np.concatenate(maps, axis=None)


def band_cells(body: NDArray[np.bool_]) -> list[NDArray[np.intp]]:
    """Return, for each band, where its cells within `body` lie in the vector of `cells_of`."""
    rows, directions, _ = body.shape
    moving = np.tile(body.reshape(rows // 2, 2, directions, -1, 2).any(axis=(1, 4)), (1, 2, 1))

    def cells(band: Band) -> NDArray[np.intp]:
        reached, step, offset = (moving, 2, body.size) if band.motion else (body, 1, 0)
        rows = np.isin(np.arange(len(reached)) * step, band.rows)
        return offset + np.flatnonzero(reached & rows[:, None, None])

    return [cells(band) for band in BANDS.values()]


@dataclass(frozen=True, eq=False)
class Prior:
    """What is known of walkers before anyone is enrolled."""

    body: NDArray[np.bool_]
    """The cells of the edge map that a walker reaches."""
    mean: Floats
    """Of `cells_of`."""
    axes: tuple[Floats, ...]
    """For each band, shape (its cells within `body`, AXES)."""
    proportions: Floats
    """Shape (bands, AXES, PROPORTIONS)."""
    view_weights: Floats
    """Shape (cells within `body`, 3): degrees added to `mean_view` for each unit above `mean`."""
    mean_view: Floats

    @cached_property
    def fingerprint(self) -> str:
        """Differs between priors. A model is of use only with the prior that it was fitted on."""
        return f"{zlib.crc32(np.concatenate(self.axes).tobytes()):08x}"

    @cached_property
    def _cells(self) -> list[NDArray[np.intp]]:
        return band_cells(self.body)

    @cached_property
    def _reached(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.body)

    def coordinates(self, maps: Maps) -> Floats:
        """Return a walk's place on each band's axes: shape (bands, AXES)."""
        centred = cells_of(maps) - self.mean
        bands = zip(self._cells, self.axes, strict=True)
        return np.array([centred.take(cells) @ axes for cells, axes in bands])

    def view(self, maps: Maps) -> Floats:
        """Estimate how a walk was seen, as three angles in degrees.

        The first runs from 0 (front or back) to 90 (side), and is good to about 5. The second runs
        from 0 (front) to 180 (back), and is good to about 15. The third is the camera's tilt.
        """
        centred = maps.edges.take(self._reached) - self.mean.take(self._reached)
        return np.maximum(self.mean_view + centred @ self.view_weights, 0)

    def save(self, path: Path) -> None:
        """Write the prior, with its axes and proportions at half precision."""
        arrays = asdict(self) | {
            "axes": np.concatenate(self.axes).astype(np.float16),
            "proportions": self.proportions.astype(np.float16),
        }
        np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def shipped_prior() -> Prior:
    """Return the prior that comes with the package."""
    with np.load(PRIOR_FILE) as stored:
        body = stored["body"]
        ends = np.cumsum([len(cells) for cells in band_cells(body)])
        axes = tuple(np.split(stored["axes"].astype(np.float32), ends[:-1]))
        view = stored["view_weights"], stored["mean_view"]
        return Prior(body, stored["mean"], axes, stored["proportions"].astype(np.float32), *view)
