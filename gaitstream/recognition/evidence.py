"""How strongly a walk points to each template.

Each band compares the walk's distance from the template with the distance that a stranger's
template would be at. A band that is much nearer adds to the evidence, and one that is not is
ignored. So a coat, a bag or a lost head takes its bands out of the count and outvotes nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitstream.recognition.bands import BANDS, MOTION, WEIGHTS
from gaitstream.recognition.description import Description, Flags
from gaitstream.recognition.golden_ratio import ClothingType, subset_parts
from gaitstream.recognition.occasions import pooled
from gaitstream.recognition.ranker import Floats
from gaitstream.recognition.templates import Templates, rarity

RARITY_GAIN, SITE_RARITY_GAIN, NOISE_GAIN, USUAL = 1.0, -0.5, 0.36, 0.05
"""The log distance to a stranger, where no cohort shows it, is the sum of these times the walk's
rarity, the gallery's rarity, the log of the video's noise, and 1."""
COHORT_SHARE, COHORT_PEOPLE = 0.8, 2.7
"""The most weight that a cohort gets against that estimate, and the size that gets half of it."""
MARGIN = 0.4
"""A band counts once it is nearer than a stranger by this much, in log distance."""
SOFTNESS = 0.21
"""How gradually it starts to count, in the same unit."""
HEAD_ON_MARGIN = 0.35
"""Added to the margin from the front, where people differ less."""
TEMPLATE_MARGIN, PROBE_MARGIN = 0.25, 0.22
"""Added to the margin for the noise that averaging takes out, which brings strangers nearer too."""
SPARSE_MARGIN, SPARSE_MOTION = 0.17, 0.7
"""Taken off the margin, and off the motion bands' weight, for a walk of few frames."""
CLOTHED_WEIGHT = 0.5
"""For a band outside the walk's golden-ratio subset. Not 0: the same coat may be enrolled."""


def _subset_weights(clothing: ClothingType) -> Floats:
    if clothing == ClothingType.SHORT:  # No hem was found.
        return WEIGHTS
    free = subset_parts(min(clothing, ClothingType.LONGER))  # The feet always show.
    weights = WEIGHTS * [
        1 if set(band.parts) <= set(free) else CLOTHED_WEIGHT for band in BANDS.values()
    ]
    return np.asarray(weights / weights.sum(), np.float32)


_SUBSET_WEIGHTS = {int(clothing): _subset_weights(clothing) for clothing in ClothingType}


@dataclass(frozen=True, slots=True, eq=False)
class Probe:
    """One or more walks of one walker, as they are compared."""

    points: Floats
    """Shape (bands, variants, AXES). The variants are other ways to read the same walks."""
    visible: Flags
    weights: Floats
    """Each band's say."""
    walks: int
    angle_deg: float
    sparse: float
    adapted: bool = False
    """The last variant has its camera's shift taken off."""


def probe_of(walks: Sequence[Description]) -> Probe:
    """Average the walks. A single head-on one has its mirror image as a second variant."""
    first = walks[0]
    mean, counts = pooled(walks) if len(walks) > 1 else (first.coordinates, first.visible)
    variants = [mean] if len(walks) > 1 or first.mirrored is None else [mean, first.mirrored]
    visible = np.asarray(counts > 0)
    sparse = min(walk.sparse for walk in walks)
    weights = _SUBSET_WEIGHTS[first.clothing] * np.where(MOTION, 1 - SPARSE_MOTION * sparse, 1)
    # Hidden bands are forgiven only in part, since fewer bands are more easily matched by chance.
    weights = (weights / weights.sum() / max(float(WEIGHTS @ visible), 0.1) ** 0.5).astype(
        np.float32
    )
    return Probe(np.stack(variants, axis=1), visible, weights, len(walks), first.angle_deg, sparse)


def matches(
    probe: Probe, templates: Templates, distances: Floats, left_out: Flags | None = None
) -> Floats:
    """Return shape (bands, variants, templates): by how much each band beats its margin.

    `distances` are the probe's `log_distances`. A hidden band gets what a stranger's would.
    `left_out` marks templates that join no cohort.
    """
    t = templates
    usual = RARITY_GAIN * rarity(probe.points)[:, :, None] + (
        SITE_RARITY_GAIN * t.rarity[:, None] + (NOISE_GAIN * np.log(t.noise) + USUAL)
    )
    shown = (t.visible & probe.visible[:, None])[:, None]
    known, cohorts = np.where(shown, distances, usual), t.cohorts
    if left_out is not None:
        known[..., left_out] = known.max()
        cohorts = cohorts * np.logical_or.reduceat(~left_out, t.firsts)
    nearest = np.minimum.reduceat(known, t.firsts, axis=2)
    sizes = cohorts.sum(axis=1)
    sums = (nearest.reshape(-1, len(t.firsts)) @ cohorts.T).reshape(distances.shape)
    stranger = usual + (sums - sizes * usual) * (COHORT_SHARE / (sizes + COHORT_PEOPLE))

    walks = np.maximum(t.walks, 2)  # More lenience for one walk lets strangers in.
    averaged = TEMPLATE_MARGIN * (1 / 3 - 1 / walks) + PROBE_MARGIN * (1 - 1 / probe.walks)
    averaged -= SPARSE_MARGIN * probe.sparse
    margins = (MARGIN + HEAD_ON_MARGIN * t.head_on + averaged).astype(np.float32)
    return np.asarray(np.where(shown, stranger - distances, 0) - margins)


def evidence(probe: Probe, matched: Floats) -> Floats:
    """Sum `matches` over the bands, to shape (variants, templates). A stranger has about 0.05."""
    support = np.log1p(np.exp(np.clip(matched / SOFTNESS, -60, 60))) * SOFTNESS
    return np.asarray(np.einsum("b,bvt->vt", probe.weights, support))


def parts_matched(matched: Floats) -> tuple[int, ...]:
    """Return the golden-ratio parts that matched, from one variant's `matches` to one template."""
    bands = zip(BANDS.values(), matched.tolist(), strict=True)
    narrow = (band for band, match in bands if match > -SOFTNESS and len(band.rows) < 10)
    return tuple(sorted({part for band in narrow if not band.motion for part in band.parts}))
