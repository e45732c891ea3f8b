"""The bands of the body that are compared one by one, and the prior that says how.

The prior comes from generated walkers alone (`gaitstream.synthetic.prior`). For each band it holds
the directions in which people differ, scaled so that those which a coat, a bag, the angle or a
ragged outline also move count for little.
"""

import zlib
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
    """Rows of the outline map, and the golden-ratio parts that lie in them."""

    rows: slice
    parts: tuple[int, ...]
    breadth: float = 1.0
    """How far apart two people are in this band, against a narrow one."""


BANDS = {
    "crown": Band(slice(0, 3), (1,)),
    "head": Band(slice(0, 5), (1,)),
    "chest": Band(slice(5, 10), (2,)),
    "waist": Band(slice(10, 15), (2,)),
    "hips": Band(slice(15, 20), (3, 4)),
    "knees": Band(slice(20, 25), (5,)),
    "calves": Band(slice(22, 28), (5, 6)),
    "shins": Band(slice(25, 32), (6,)),
    "feet": Band(slice(28, 32), (6,)),
    "upper body": Band(slice(0, 20), (1, 2, 3, 4), 2.0),
    "legs": Band(slice(20, 32), (5, 6), 1.3),
}
"""They overlap where clothes change least, so that the head and the legs count more than once."""


@dataclass(frozen=True, eq=False)
class Prior:
    """What is known of walkers before anyone is enrolled."""

    body: NDArray[np.bool_]
    """The cells of the outline map that a walker reaches."""
    mean: Floats
    """The mean outline map."""
    axes: tuple[Floats, ...]
    """For each band, shape (its cells within `body`, AXES)."""
    angle_weights: Floats
    """Shaped like the map: degrees added to `mean_angle_deg` for each unit above `mean`."""
    mean_angle_deg: float

    @cached_property
    def fingerprint(self) -> str:
        """Differs between priors. A model is of use only with the prior that it was fitted on."""
        return f"{zlib.crc32(np.concatenate(self.axes).tobytes()):08x}"

    def coordinates(self, outline: Floats) -> Floats:
        """Return an outline map's place on each band's axes: shape (bands, AXES)."""
        centred = outline - self.mean
        cells = (centred[band.rows][self.body[band.rows]] for band in BANDS.values())
        return np.array([values @ axes for values, axes in zip(cells, self.axes, strict=True)])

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
        ends = np.cumsum([body[band.rows].sum() for band in BANDS.values()])
        return Prior(
            body,
            stored["mean"],
            tuple(np.split(stored["axes"].astype(np.float32), ends[:-1])),
            stored["angle_weights"],
            float(stored["mean_angle_deg"]),
        )
