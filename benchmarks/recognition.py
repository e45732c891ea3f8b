"""What fitting and judging cost, by gallery size and method. The people are generated."""

import argparse
import resource
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from gaitstream.gait.walk import Walk
from gaitstream.recognition.advice import advise
from gaitstream.recognition.fitting import fit_recogniser
from gaitstream.recognition.sorting import sort_walks
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.recognition import RecognitionSettings
from gaitstream.synthetic.filming import Site, generated_walk
from gaitstream.synthetic.population import Clothes, Figure

WALKS_EACH = 4
REPEATS = 4
"""A generated cycle has 20 frames. Four copies cost what a walk of three real cycles does."""
PROBES = 200
SITE = Site()

T = TypeVar("T")


def gallery(people: int) -> list[EnrolledWalk]:
    rng = np.random.default_rng(0)
    walks = []
    for number in range(people):
        figure, clothes = Figure.random(rng), Clothes.random(rng)
        for _ in range(WALKS_EACH):
            (cycle,) = generated_walk(figure, clothes, SITE, rng).cycles
            copies = (replace(cycle, silhouettes=cycle.silhouettes.copy()) for _ in range(REPEATS))
            walks.append(EnrolledWalk(str(number), Walk(tuple(copies), "left")))
    return walks


def timed(work: Callable[[], T]) -> tuple[T, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def measure(walks: Sequence[EnrolledWalk], settings: RecognitionSettings) -> tuple[float, ...]:
    """Return the seconds to fit and to advise, the ms to judge a walk, and the model's MB."""
    # New Walk objects, so that no description is remembered from an earlier row.
    enrolled = [replace(each, walk=replace(each.walk)) for each in walks]
    probes = [replace(walks[n % len(walks)].walk) for n in range(PROBES)]
    recogniser, fit_s = timed(lambda: fit_recogniser(enrolled, settings))
    names = {person: person for person in recogniser.people}
    _, advise_s = timed(lambda: advise(sort_walks(enrolled), names, names))
    _, judge_s = timed(lambda: [recogniser.judge([walk]) for walk in probes])
    size = sum(array.nbytes for array in recogniser.export()[1].values())
    return fit_s, advise_s, 1000 * judge_s / PROBES, size / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a tenth of the people")
    few, usual, many = (10, 12, 100) if parser.parse_args().quick else (100, 123, 1000)
    default = RecognitionSettings()
    rows = [
        ("combined", few, default),
        ("combined", many, default),
        ("combined", usual, default),
        ("combined, lc-pso-elm", usual, RecognitionSettings(classifier="lc-pso-elm")),
        ("golden-ratio", usual, RecognitionSettings(method="golden-ratio")),
    ]
    walks = gallery(many)
    print("| Method | People | Fit, CPU s | Advise all, s | Judge, ms | Model, MB | Fit, judge |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    with threadpool_limits(1):
        measure(walks[:WALKS_EACH], default)  # Loads the prior.
        first = None
        for name, people, settings in rows:
            costs = measure(walks[: people * WALKS_EACH], settings)
            first = first or costs
            cells = " | ".join(f"{cost:.2f}" for cost in costs)
            ratios = f"{costs[0] / first[0]:.1f}x, {costs[2] / first[2]:.1f}x"
            print(f"| {name} | {people} | {cells} | {ratios} |", flush=True)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"\nRatios are to the first row. Peak memory, with all walks unpacked: {peak_mb:.0f} MB.")


if __name__ == "__main__":
    main()
