"""Rebuild the outline trees from generated stills: `python -m gaitstream.synthetic.outline_trees`.

Gradient boosting on the logistic loss. No recording of anyone goes into them.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gaitstream.synthetic.stills import Still, random_still
from gaitstream.vision.grid import Image
from gaitstream.vision.segmentation.body import TREES_FILE, detail_grid
from gaitstream.vision.segmentation.cues import Evidence
from gaitstream.vision.segmentation.trees import DEPTH, Cues, Trees

STILLS = 6000
PIXELS = 300
"""Taken from each still. Neighbours are alike, so more stills teach more than more pixels."""
TREES = 12
"""In each stage. Each costs about 8 microseconds a walker and frame."""
LIMITS = 16
"""Candidate limits for each cue, plus one."""
SEARCH_PIXELS = 40_000
"""A tree's questions are chosen on this many of the hardest pixels. All pixels set its leaves."""
DAMPING = 25.0
"""Added to each leaf's weight, so that a leaf of few pixels says little."""


def fit_stages(stills: Sequence[Still], rng: Generator) -> list[Trees]:
    """Fit trees on the local cues, then trees that also see the first ones' guess."""
    stages: list[Trees] = []
    for _ in range(2):
        cues, truth, start = zip(*(_pixels(still, stages, rng) for still in stills), strict=True)
        stages.append(boost(np.hstack(cues), np.hstack(truth), np.hstack(start), rng))
    return stages


def _pixels(still: Still, stages: list[Trees], rng: Generator) -> tuple[Cues, Image, Image]:
    grid = detail_grid(still.box, still.cover.shape)
    rows = grid.cells(still.box)[0]
    evidence = Evidence(grid.sample(still.seen), grid.sample(still.expected), rows)
    cues, log_odds = evidence.local, np.zeros(grid.rows * grid.columns, np.float32)
    for trees in stages:
        log_odds += trees.log_odds(cues)
        cues = evidence.given(log_odds)
    # The head and the feet set a silhouette's scale, so their rows are drawn more often.
    share = (np.arange(grid.rows) - rows.start) / (rows.stop - rows.start)
    chance = np.repeat(np.where(np.abs(np.abs(share - 0.5) - 0.43) < 0.12, 2.5, 1), grid.columns)
    chosen = rng.choice(len(chance), PIXELS, p=chance / chance.sum())
    return cues[:, chosen], grid.sample([still.cover])[0].take(chosen) > 0.5, log_odds[chosen]


def boost(cues: Cues, truth: Image, log_odds: Image, rng: Generator) -> Trees:
    """Return trees that correct `log_odds` towards `truth`."""
    shares = np.arange(1, LIMITS) / LIMITS
    limits = np.array([np.quantile(np.unique(cue), shares[1::2]) for cue in cues[:, ::20]])
    limits = np.sort(np.hstack([limits, np.quantile(cues[:, ::20], shares[::2], axis=1).T]))
    limits = limits.astype(np.uint8)
    ranks = np.array([np.searchsorted(own, range(256)) for own in limits], np.uint8)
    ranked = np.array([rank[cue] for rank, cue in zip(ranks, cues, strict=True)])
    asked, reached = [], np.zeros((TREES, len(truth)), np.uint8)
    leaves = np.zeros((TREES, 2**DEPTH), np.float32)
    for tree in range(TREES):
        asked.append(_questions(ranked, *_slopes(truth, log_odds), rng))
        for cue, rank in asked[-1]:
            reached[tree] += reached[tree] + (ranked[cue] > rank)
        # So few trees have to be good, so each new one is followed by correcting all the others.
        for values, leaf in zip(leaves[tree::-1], reached[tree::-1], strict=True):
            pulls, weights = (np.bincount(leaf, s, 2**DEPTH) for s in _slopes(truth, log_odds))
            step = ((pulls - DAMPING * values) / (weights + DAMPING)).clip(-2, 2).astype(np.float32)
            values += step
            log_odds = log_odds + step[leaf]
    asks, at = np.array(asked).transpose(2, 0, 1)
    return Trees(asks.astype(np.uint8), limits[asks, at], leaves)


def _slopes(truth: Image, log_odds: Image) -> tuple[Image, Image]:
    """Return the loss's downhill slope and its curvature at each pixel."""
    belief = 1 / (1 + np.exp(-log_odds))
    return truth - belief, belief * (1 - belief)


def _questions(ranked: Cues, pull: Image, weight: Image, rng: Generator) -> list[tuple[int, int]]:
    """Choose one tree's cues and limits, greedily."""
    hardness = np.hypot(pull, weight)
    chance = np.minimum(hardness * SEARCH_PIXELS / hardness.sum(dtype=float), 1).astype(float)
    taken = np.flatnonzero(rng.random(len(chance)) < chance)
    ranked, pull, weight = (
        ranked[:, taken],
        pull[taken] / chance[taken],
        weight[taken] / chance[taken],
    )
    leaf, questions = np.zeros(len(taken), np.intp), []
    for depth in range(DEPTH):
        gains = np.array([_gains(leaf * LIMITS + cue, pull, weight, 2**depth) for cue in ranked])
        cue, rank = divmod(int(gains.argmax()), LIMITS - 1)
        leaf += leaf + (ranked[cue] > rank)
        questions.append((cue, rank))
    return questions


def _gains(bins: NDArray[np.intp], pull: Image, weight: Image, leaves: int) -> Image:
    """Return the fall in loss from splitting every leaf at each limit."""
    pulls, weights = (
        np.bincount(bins, values, leaves * LIMITS).reshape(leaves, LIMITS).cumsum(axis=1)
        for values in (pull, weight)
    )
    below = pulls**2 / (weights + DAMPING)
    above = (pulls[:, -1:] - pulls) ** 2 / (weights[:, -1:] - weights + DAMPING)
    return np.asarray((below + above).sum(axis=0)[:-1])


def main() -> None:
    rng = np.random.default_rng(0)
    stages = fit_stages([random_still(rng) for _ in range(STILLS)], rng)
    np.savez_compressed(
        str(TREES_FILE),
        asks=[trees.asks for trees in stages],
        limits=[trees.limits for trees in stages],
        leaves=[trees.leaves for trees in stages],
    )
    print(f"Wrote {TREES_FILE}")


if __name__ == "__main__":
    main()
