"""Fit the network that finds hidden legs: `python -m gaitstream.synthetic.walls`.

It sees the GEIs of generated walkers only, whole or cut off at a random height.
"""

import cv2
import numpy as np
from numpy.random import Generator
from sklearn.neural_network import MLPRegressor

from gaitstream.gait.walk import SIZE
from gaitstream.gait.wall import LEAST_SHOWN, NETWORK, inputs_of
from gaitstream.synthetic.filming import Site, generated_walk
from gaitstream.synthetic.population import Clothes, Figure
from gaitstream.vision.grid import Image

WALKERS, CUTS, EPOCHS, HIDDEN = 6000, 14, 25, 64
WHOLE = 0.35
"""Share of the examples in which nothing is hidden."""


def random_gei(rng: Generator) -> Image:
    """Return a walker in any clothes, from any camera, at a high or a low frame rate."""
    clothes = Clothes.random(rng)
    clothes = clothes.layered(rng) if rng.random() < 0.4 else clothes
    [cycle] = generated_walk(Figure.random(rng), clothes, Site.random(rng), rng).cycles
    return np.asarray(cycle.silhouettes[:: rng.choice([1, 1, 3])].mean(axis=0, dtype=np.float32))


def cut_off(gei: Image, share: float, rng: Generator) -> Image:
    """Return the top `share` of a GEI, scaled to fill the square."""
    down, across = (np.indices(gei.shape, np.float32) + 0.5) / SIZE
    down, across = share * down, share * (across - 0.5) / rng.normal(1, 0.04)
    if share == 1:  # A child has a larger head and shorter legs, and is no less whole for that.
        down -= abs(rng.normal(0, 0.04)) * np.sin(np.pi * down)
    trunk = gei[: round(share * SIZE / 2)].sum(axis=0)  # An outline is centred on its upper half.
    centre = trunk @ (np.arange(SIZE) + 0.5) / max(trunk.sum(), 1) / SIZE
    across += rng.normal(centre, 0.006) + rng.normal(0, 0.02) * (down - share / 4)
    x, y = ((SIZE * each - 0.5).astype(np.float32) for each in (across, down))
    seen = cv2.remap(gei, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    # The head bobs and the wall does not, so the last rows are filled in only some frames.
    seen *= np.minimum(np.arange(SIZE, 0, -1) / rng.uniform(0.5, 2.5), 1)[:, None]
    return np.asarray(seen * rng.uniform(0.92, 1), np.float32)


def main() -> None:
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    geis = [random_gei(rng) for _ in range(WALKERS)] * CUTS
    shares = np.where(rng.random(len(geis)) < WHOLE, 1, rng.uniform(LEAST_SHOWN, 0.97, len(geis)))
    pairs = zip(geis, shares.tolist(), strict=True)
    inputs = np.array([inputs_of(cut_off(gei, share, rng)) for gei, share in pairs])
    network = MLPRegressor(hidden_layer_sizes=(HIDDEN,), alpha=0.1, random_state=0)
    for _ in range(EPOCHS):
        network.partial_fit(inputs, (10 * (1 - shares)).astype(np.float32))
    # The last steps leave the output a little off as a whole.
    network.intercepts_[-1] -= np.mean(network.predict(inputs) - 10 * (1 - shares))
    NETWORK.save(network.coefs_, network.intercepts_)
    print(f"Wrote {NETWORK.file}")


if __name__ == "__main__":
    main()
