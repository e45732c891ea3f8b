"""All that the recogniser needs of one walk. It does not depend on who is enrolled."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from gaitstream.gait.walk import Walk
from gaitstream.recognition.bands import shipped_prior
from gaitstream.recognition.edges import edge_map, mean_frame, sound_frames
from gaitstream.recognition.golden_ratio import clothing_edge, clothing_type
from gaitstream.recognition.ranker import Floats

OUTLINE_LENGTHS = (0.5, 3.5)
"""Against a generated walker's. Less is part of a body; more is a body in shreds, or clutter."""
MAX_ASTRAY = 0.25
"""The share of the outline that may lie where no walker reaches."""
MIRROR_BELOW_DEG = 32.0
"""Under this estimated angle, the outline does not show which way the walker faces."""


@dataclass(frozen=True, slots=True, eq=False)
class Description:
    coordinates: Floats
    """Shape (bands, AXES). The walk's cycles are pooled, so each one makes it less noisy."""
    angle_deg: float
    """0 from the front or back, 90 from the side. Good to about 10 degrees."""
    clothing: int
    """The golden-ratio clothing type, from 1 (short) to 5 (full length)."""
    legible: bool
    """The silhouettes are enough like a person to be judged."""
    mirrored: Floats | None = None
    """For a head-on walk, its mirror image's coordinates: it may be enrolled from the other end."""


_described: WeakKeyDictionary[Walk, Description] = WeakKeyDictionary()


def describe(walk: Walk) -> Description:
    """Return the walk's description, which is kept for as long as the walk is."""
    if walk not in _described:
        _described[walk] = _describe(walk)
    return _described[walk]


def _describe(walk: Walk) -> Description:
    frames = sound_frames(walk)
    prior, outline = shipped_prior(), edge_map(frames)
    lengths = outline**2
    length = float(lengths.sum())
    shortest, longest = np.multiply(OUTLINE_LENGTHS, np.vdot(prior.mean, prior.mean))
    legible = shortest < length < longest and lengths[~prior.body].sum() < MAX_ASTRAY * length
    clothing = int(clothing_type(clothing_edge(mean_frame(frames))))
    angle_deg, mirrored = prior.angle_deg(outline), None
    if angle_deg < MIRROR_BELOW_DEG:
        mirrored = prior.coordinates(edge_map(frames[:, :, ::-1].copy()))
    return Description(prior.coordinates(outline), angle_deg, clothing, bool(legible), mirrored)
