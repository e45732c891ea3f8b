"""The bands of the body that are compared one by one, and the prior that says how.

The prior comes from generated walkers alone (`gaitstream.synthetic.prior`). For each band it holds
the directions in which people differ, scaled so that those which a coat, a bag, the angle or a
ragged outline also move count for little.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaitstream.recognition.ranker import Floats

PRIOR_FILE = Path(__file__).with_name("prior.npz")
AXES = 96
"""Numbers that describe one band. Accuracy is level from here up."""


class Band(NamedTuple):
    """Rows of the edge map, and the golden-ratio parts that lie in them."""

    rows: Sequence[int]
    parts: tuple[int, ...]
    breadth: float = 1.0
    """How far apart two people are in this band, against a narrow one."""


BANDS = {
    "crown": Band(range(3), (1,)),
    "head": Band(range(5), (1,)),
    "chest": Band(range(5, 10), (2,)),
    "waist": Band(range(10, 15), (2,)),
    "hips": Band(range(15, 20), (3, 4)),
    "knees": Band(range(20, 25), (5,)),
    "calves": Band(range(22, 28), (5, 6)),
    "shins": Band(range(25, 32), (6,)),
    "feet": Band(range(28, 32), (6,)),
    "upper body": Band(range(20), (1, 2, 3, 4), 2.0),
    "legs": Band(range(20, 32), (5, 6), 1.3),
    "head and legs": Band([*range(3), *range(22, 32)], (1, 5, 6), 1.8),
}
"""They overlap where clothes change least, so that the head and the legs count more than once.

The last is what a long coat leaves free: the golden-ratio subset, compared as a whole."""


def band_cells(body: NDArray[np.bool_]) -> list[NDArray[np.intp]]:
    """Return, for each band, where its cells within `body` lie in a flattened edge map."""
    places = np.arange(body.size).reshape(body.shape)
    return [places[list(band.rows)][body[list(band.rows)]] for band in BANDS.values()]


@dataclass(frozen=True, eq=False)
class Prior:
    """What is known of walkers before anyone is enrolled."""

    body: NDArray[np.bool_]
    """The cells of the edge map that a walker reaches."""
    mean: Floats
    """The mean edge map."""
    axes: tuple[Floats, ...]
    """For each band, shape (its cells within `body`, AXES)."""
    angle_weights: Floats
    """Shaped like the map: degrees added to `mean_angle_deg` for each unit above `mean`."""
    mean_angle_deg: float

    @cached_property
    def fingerprint(self) -> str:
        """Differs between priors. A model is of use only with the prior that it was fitted on."""
        return f"{zlib.crc32(np.concatenate(self.axes).tobytes()):08x}"

    @cached_property
    def _cells(self) -> list[NDArray[np.intp]]:
        return band_cells(self.body)

    def coordinates(self, outline: Floats) -> Floats:
        """Return an edge map's place on each band's axes: shape (bands, AXES)."""
        centred = (outline - self.mean).ravel()
        bands = zip(self._cells, self.axes, strict=True)
        return np.array([centred[cells] @ axes for cells, axes in bands])

    def angle_deg(self, outline: Floats) -> float:
        """Estimate the angle of view from the legs: 0 from the front or back, 90 from the side."""
        return self.mean_angle_deg + float(np.vdot(outline - self.mean, self.angle_weights))

    def save(self, path: Path) -> None:
        """Write the prior, with its axes at half precision."""
        np.savez_compressed(
            path,
            body=self.body,
            mean=self.mean,
            axes=np.concatenate(self.axes).astype(np.float16),
            angle_weights=self.angle_weights,
            mean_angle_deg=self.mean_angle_deg,
        )


@cache
def shipped_prior() -> Prior:
    """Return the prior that comes with the package."""
    with np.load(PRIOR_FILE) as stored:
        body = stored["body"]
        ends = np.cumsum([len(cells) for cells in band_cells(body)])
        return Prior(
            body,
            stored["mean"],
            tuple(np.split(stored["axes"].astype(np.float32), ends[:-1])),
            stored["angle_weights"],
            float(stored["mean_angle_deg"]),
        )
