"""All that the recogniser needs of one walk. It does not depend on who is enrolled."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from gaitstream.gait.walk import SIZE, Direction, Walk
from gaitstream.gait.wall import at_other_scales
from gaitstream.recognition.bands import BANDS, WEIGHTS, shipped_prior
from gaitstream.recognition.edges import ROWS, SHINS, maps_of, sound_frames
from gaitstream.recognition.golden_ratio import clothing_edge, clothing_type
from gaitstream.recognition.ranker import Floats

Flags = NDArray[np.bool_]

EDGE_LENGTHS = (0.6, 3.5)
"""Against a generated walker's. Less is part of a body; more is a body in shreds, or clutter."""
MAX_ASTRAY = 0.45
"""The share of the edges that may lie where no walker reaches."""
MIRROR_BELOW_DEG = 30.0
"""Under this estimated angle, the silhouettes do not show which way the walker faces."""
BODY_COLUMNS = slice(22, 42)
"""Pixels. Something that covers only others is beside the walker."""
STRIDE_COLUMNS = slice(14, 50)
"""The shins and feet swing further."""
MAX_HIDDEN = 0.15
"""A band is left out if more of it than this is hidden."""
MIN_VISIBLE = 0.2
"""The share of the bands' weight that must be left for a walk to be judged."""
ENOUGH_FRAMES = 24
"""One cycle at the usual frame rate."""

_BAND_ROWS = np.array([[row in band.rows for row in range(ROWS)] for band in BANDS.values()])


@dataclass(frozen=True, slots=True, eq=False)
class Description:
    coordinates: Floats
    """Shape (bands, AXES). The walk's cycles are pooled, so each one makes it less noisy."""
    visible: Flags
    """For each band: nothing covered it."""
    view: Floats
    """Three angles, as from `Prior.view`."""
    clothing: int
    """The golden-ratio clothing type, from 1 (short) to 5 (full length)."""
    legible: bool
    """The silhouettes are enough like a person to be judged."""
    alternatives: tuple[Floats, ...] = ()
    """The coordinates of other readings. A head-on walk may be enrolled from the other end, so it
    has its mirror image. The height of a walker behind a wall is a guess, so it has two more."""
    sparse: float = 0.0
    """From 0, with enough frames to show every pose, to 1, with half of that or fewer."""
    shins_hidden: bool = False
    direction: Direction = "unknown"

    @property
    def angle_deg(self) -> float:
        """0 from the front or back, 90 from the side."""
        return float(self.view[0])


_described: WeakKeyDictionary[Walk, Description] = WeakKeyDictionary()


def describe(walk: Walk) -> Description:
    """Return the walk's description, which is kept for as long as the walk is."""
    if walk not in _described:
        _described[walk] = _describe(walk)
    return _described[walk]


def described_as(walk: Walk, description: Description) -> Walk:
    """Give the walk a description that does not come from its silhouettes, and return it."""
    _described[walk] = description
    return walk


def _describe(walk: Walk) -> Description:
    hem = clothing_edge(walk.gei)
    if clear := tuple(cycle for cycle in walk.cycles if cycle.hidden is None):
        walk, hidden = Walk(clear, walk.direction), np.zeros(SIZE)
    else:
        masks = np.array([cycle.hidden for cycle in walk.cycles])
        hidden = masks[..., BODY_COLUMNS].mean((0, 2))
        hidden[SHINS.start :] = masks[:, SHINS.start :, STRIDE_COLUMNS].mean((0, 2))
    hidden_rows = hidden.reshape(ROWS, -1).mean(axis=1)
    visible = _BAND_ROWS @ hidden_rows <= MAX_HIDDEN * _BAND_ROWS.sum(axis=1)
    shins_hidden = bool(hidden[SHINS].mean() > MAX_HIDDEN)
    clothing = int(clothing_type(0 if shins_hidden else hem))  # A wall's edge looks like a hem.

    prior, (frames, phases) = shipped_prior(), sound_frames(walk)
    maps = maps_of(frames, phases, shins_hidden)
    shown = hidden_rows < MAX_HIDDEN
    usual = prior.mean[: maps.edges.size].reshape(maps.edges.shape)[shown]
    lengths = maps.edges[shown] ** 2
    shortest, longest = np.multiply(EDGE_LENGTHS, np.vdot(usual, usual))
    legible = bool(
        WEIGHTS @ visible >= MIN_VISIBLE
        and shortest < lengths.sum() < longest
        and np.vdot(lengths, ~prior.body[shown]) < MAX_ASTRAY * lengths.sum()
    )
    view = prior.view(maps)
    others = [maps_of(*sound_frames(each), shins_hidden) for each in at_other_scales(walk)]
    if view[0] < MIRROR_BELOW_DEG:
        others.append(maps_of(frames[:, :, ::-1].copy(), phases, shins_hidden))
    sparse = min(max(ENOUGH_FRAMES / len(frames) - 1, 0), 1)
    return Description(
        prior.coordinates(maps),
        visible,
        view,
        clothing,
        legible,
        tuple(map(prior.coordinates, others)),
        sparse,
        shins_hidden,
        walk.direction,
    )
