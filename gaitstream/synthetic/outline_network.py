"""Fit the segmentation network on generated stills, by Adam on the logistic loss.

Run it as `python -m gaitstream.synthetic.outline_network`. No recording of anyone goes into it.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import cv2
import numpy as np
from numpy.random import Generator

from gaitstream.synthetic.adam import descend
from gaitstream.synthetic.outline_layers import (
    activations,
    convolve,
    fold,
    neighbours,
    project,
    unfold,
)
from gaitstream.synthetic.stills import Still, random_still
from gaitstream.vision.grid import Image
from gaitstream.vision.sampling import sampled
from gaitstream.vision.segmentation.body import WEIGHTS_FILE
from gaitstream.vision.segmentation.detail import detail_grid
from gaitstream.vision.segmentation.inputs import network_inputs
from gaitstream.vision.segmentation.network import CHANNELS, LAYERS, UNIT, Weights

STILLS, STEPS, BATCH = 24_000, 70_000, 6
CROP = (48, 28)
"""Rows and columns of a still's inputs that one step uses: most of a usual box."""
RATE = 3e-3
"""Adam's largest step, which falls to nothing along a cosine."""
DECAY = 0.02


def example(still: Still) -> Image:
    """Return a still's inputs, with the truth as four more channels."""
    grid = detail_grid(still.box, still.cover.shape)
    rows = grid.cells(still.box)[0]
    inputs = network_inputs(sampled(grid, still.seen), sampled(grid, still.expected), rows)
    truth = np.zeros((1, 2 * inputs.shape[0], 2 * inputs.shape[1], 1), np.float32)
    truth[0, : grid.rows, : grid.columns, 0] = sampled(grid, [still.cover])[0]
    return np.concatenate([inputs / UNIT, fold((2 * truth - 0.5).clip(0, 1))[0]], 2).astype(
        np.float16
    )


def random_weights(rng: Generator) -> Weights:
    weights, width = [], CHANNELS
    for layer in LAYERS:
        out = layer.channels
        shape = {"3x3": (3, 3 * width, out), "halve": (4 * width, out), "double": (width, 4 * out)}
        matrix = rng.standard_normal(shape[layer.kind], np.float32)
        matrix *= ((2 if layer.skip is None else 0.2) * matrix.shape[-1] / matrix.size) ** 0.5
        weights.append((matrix, np.zeros(out, np.float32)))
        width = out
    return weights


def gradients(weights: Weights, inputs: Image, truth: Image) -> Weights:
    """Return the slope of the summed logistic loss in each weight."""
    outputs = activations(weights, inputs)
    slopes = {len(LAYERS) - 1: 0.5 + 0.5 * np.tanh(outputs[-1] / 2) - truth}
    found = []
    for index, layer in reversed(list(enumerate(LAYERS))):
        slope, matrix = slopes.pop(index), weights[index][0]
        if layer is not LAYERS[-1]:
            slope = slope * (outputs[index] > 0)
        of_matrix, back = _back(layer.kind, outputs[index - 1] if index else inputs, matrix, slope)
        found.append((of_matrix, np.einsum("brck->k", slope)))
        for earlier, part in ((index - 1, back), (layer.skip, slope)):
            if earlier is not None:
                slopes[earlier] = slopes[earlier] + part if earlier in slopes else part
    return found[::-1]


def _back(kind: str, given: Image, matrix: Image, slope: Image) -> tuple[Image, Image]:
    """From the slope in a layer's output, return those in its matrix and in its input."""
    if kind == "3x3":
        flat = slope.reshape(len(slope), -1, slope.shape[3])
        of_matrix = np.array([(row.swapaxes(1, 2) @ flat).sum(0) for row in neighbours(given)])
        turned = matrix.reshape(3, 3, -1, slope.shape[3])[::-1, ::-1].swapaxes(2, 3)
        return of_matrix, convolve(slope, turned.reshape(3, -1, given.shape[3]))
    given, slope = (fold(given), slope) if kind == "halve" else (given, fold(slope))
    of_matrix = given.reshape(-1, given.shape[3]).T @ slope.reshape(-1, slope.shape[3])
    back = project(slope, matrix.T)
    return of_matrix, unfold(back) if kind == "halve" else back


def _batches(examples: list[Image], rng: Generator) -> Iterator[Image]:
    while True:
        batch = np.zeros((BATCH, *CROP, CHANNELS + 4), np.float32)
        for crop, index in zip(batch, rng.integers(len(examples), size=BATCH), strict=True):
            top, left = rng.integers(
                np.maximum(np.subtract(examples[index].shape[:2], CROP), 1) + 1
            )
            part = examples[index][top : top + CROP[0], left : left + CROP[1]]
            crop[: len(part), : part.shape[1]] = part
        yield batch


def fit(weights: Weights, stills: Iterable[Still], steps: int, rng: Generator) -> Weights:
    """Improve `weights` in place, and return them."""
    arrays = [array for pair in weights for array in pair]
    batches = _batches([example(still) for still in stills], rng)
    slopes = (gradients(weights, each[..., :CHANNELS], each[..., CHANNELS:]) for each in batches)
    descend(arrays, map(chain.from_iterable, slopes), steps, RATE, DECAY)
    return weights


def main() -> None:
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    weights = fit(random_weights(rng), (random_still(rng) for _ in range(STILLS)), STEPS, rng)
    np.savez_compressed(
        str(WEIGHTS_FILE), *(a.astype(np.float16) for pair in weights for a in pair)
    )
    print(f"Wrote {WEIGHTS_FILE}")


if __name__ == "__main__":
    main()
