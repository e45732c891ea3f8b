"""Learn to weigh the clues, from generated galleries: `python -m gaitstream.synthetic.evidence`."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from gaitstream.recognition.clues import BAND_CLUES, SETTING_CLUES, SHORTLIST
from gaitstream.recognition.description import describe
from gaitstream.recognition.evidence import WEIGHTS_FILE, Network
from gaitstream.recognition.ranker import Floats, Labels
from gaitstream.synthetic.adam import descend
from gaitstream.synthetic.communities import Community
from gaitstream.synthetic.trials import People, Trial, trials

SEED = 2
COMMUNITIES, GALLERIES = 240, 10
"""The second is for each community."""
SIZES = {12: (1, 2, 3, 4, 6, 8), 40: (12, 20, 30)}
"""For each size of community, how many may be enrolled."""
UNITS, HIDDEN = 24, 32
STEPS, BATCH, RATE, DECAY = 8000, 192, 0.015, 0.05


class Examples(NamedTuple):
    """Every shortlist is repeated to its full length."""

    bands: Floats
    weights: Floats
    setting: Floats
    priors: Floats
    """Shape (trials, SHORTLIST + 1): log odds beforehand. The last is for anyone else."""
    answers: Labels


def community(number: int) -> People:
    group = Community(np.random.default_rng([SEED, number]))
    size = max(SIZES) if number % 12 == 11 else min(SIZES)
    return [[list(map(describe, visit)) for visit in group.person()] for _ in range(size)]


def examples_of(communities: Iterable[People], galleries: int, rng: Generator) -> Examples:
    rows = [
        _example(trial)
        for people in communities
        for enrolled in rng.choice(SIZES[len(people)], galleries).tolist()
        for trial in trials(people, enrolled, rng)
    ]
    return Examples(*map(np.array, zip(*rows, strict=True)))


def _example(trial: Trial) -> tuple[Floats, Floats, Floats, Floats, int]:
    clues, people = trial.clues, trial.clues.people.tolist()
    places = np.arange(SHORTLIST) % len(people)
    priors = np.zeros(SHORTLIST + 1, np.float32)
    priors[len(people) :], priors[-1] = -np.inf, np.log(len(clues.pull))
    answer = people.index(trial.walker) if trial.walker in people else SHORTLIST
    return clues.bands[places], clues.weights[places], clues.setting[places], priors, answer


def gradients(network: Network, batch: Examples) -> tuple[float, Network]:
    """Return the cross-entropy of the answers, and its slope in each of the network's arrays."""
    bands, weights, setting = (each.reshape(-1, *each.shape[2:]) for each in batch[:3])
    units, sums, hidden, evidence = network.layers(bands, weights, setting)
    logits = np.pad(evidence.reshape(-1, SHORTLIST), ((0, 0), (0, 1))) + batch.priors
    logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
    truth = batch.answers[:, None] == np.arange(SHORTLIST + 1)

    of_evidence = (np.exp(logits) - truth)[:, :-1].ravel() / len(logits)
    of_hidden = np.outer(of_evidence, network.output) * (hidden > 0)
    of_units = weights[..., None] * (of_hidden @ network.pooled.T)[:, None] * (units > 0)
    of_offsets = of_units.sum(axis=1)
    return -float(logits[truth].mean()), Network(
        band=bands.reshape(-1, len(BAND_CLUES)).T @ of_units.reshape(-1, UNITS),
        band_setting=setting.T @ of_offsets,
        band_bias=of_offsets.sum(axis=0),
        pooled=sums.T @ of_hidden,
        pooled_setting=setting.T @ of_hidden,
        pooled_bias=of_hidden.sum(axis=0),
        output=of_evidence @ hidden,
    )


def fit(examples: Examples, steps: int, rng: Generator) -> Network:
    def drawn(spread: float, *shape: int) -> Floats:
        return rng.normal(0, spread, shape).astype(np.float32)

    network = Network(
        *(drawn(0.4, len(BAND_CLUES), UNITS), drawn(0.1, len(SETTING_CLUES), UNITS)),
        *(drawn(0.1, UNITS), drawn(0.2, UNITS, HIDDEN), drawn(0.1, len(SETTING_CLUES), HIDDEN)),
        *(drawn(0.1, HIDDEN), drawn(0.3, HIDDEN)),
    )

    def slopes() -> Iterator[Network]:
        for _ in count():
            chosen = rng.integers(len(examples.answers), size=BATCH)
            yield gradients(network, Examples._make(each[chosen] for each in examples))[1]

    descend(network, slopes(), steps, RATE, DECAY)
    return network


def main() -> None:
    cv2.setNumThreads(1)
    rng = np.random.default_rng(SEED)
    network = fit(examples_of(map(community, range(COMMUNITIES)), GALLERIES, rng), STEPS, rng)
    np.savez(WEIGHTS_FILE, allow_pickle=False, **network._asdict())
    print(f"Wrote {WEIGHTS_FILE}")


if __name__ == "__main__":
    main()
