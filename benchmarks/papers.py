"""What the papers' methods cost to fit, or with --casia-b, how their variants compare."""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from gaitstream.evaluation.casia import BAG, COAT, ENROLLED, NORMAL
from gaitstream.evaluation.corpus import extract_corpus
from gaitstream.evaluation.datasets import find_data_set
from gaitstream.extraction.silhouettes import walks_from_masks
from gaitstream.gait.packing import unpack_walk
from gaitstream.recognition.golden_ratio import ClothingType, clothing_edge, clothing_type
from gaitstream.recognition.papers import guo, liang
from gaitstream.recognition.papers.elm import ELM, LCELM, LCPSOELM
from gaitstream.recognition.papers.lda import LDA
from gaitstream.settings.root import Settings
from gaitstream.synthetic.body import Person, silhouettes

PEOPLE = 123
WALKS_EACH = 4
PCA_COMPONENTS = 240
"""As in Guo et al."""
SEEDS = 3
"""Runs of each random classifier, which are averaged."""

Pick = Callable[..., tuple[Any, Any]]


def costs(people: int) -> None:
    """Fit each method on generated walkers, who serve for time and memory only."""
    rng = np.random.default_rng(0)
    walks, labels = [], []
    for label in range(people):
        person = Person.random(rng)
        for _ in range(WALKS_EACH):
            found = walks_from_masks(silhouettes(person.varied(rng), height_px=72))
            walks += found
            labels += [label] * len(found)
    print(f"| Method, {people} people, {len(walks)} walks | Fit, CPU s | Peak MB | Rank, ms |")
    print("| --- | --- | --- | --- |")
    for name, method in (("golden-ratio", liang), ("gabor-elm", guo)):
        tracemalloc.start()
        started = time.process_time()
        ranker = method.fit(walks, np.array(labels))
        fit_s = time.process_time() - started
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        started = time.process_time()
        for walk in walks:
            ranker.scores([walk])
        rank_ms = 1000 * (time.process_time() - started) / len(walks)
        print(f"| {name} | {fit_s:.1f} | {peak_mb:.0f} | {rank_ms:.1f} |")


def read_casia_b(folder: Path) -> Pick:
    """Return a function from takes and a view to their images and people. Unusable is blank."""
    recordings = [
        one
        for one in find_data_set(folder).recordings
        if one.view == "090" or (one.view == "072" and one.take in NORMAL)
    ]
    tracks = extract_corpus(recordings, Settings(), lambda _: None).tracks
    geis = {one: unpack_walk(found.walks[0]).gei for one, found in tracks.items() if found.walks}
    blank = np.zeros_like(next(iter(geis.values())))

    def pick(takes: Sequence[str], view: str = "090") -> tuple[Any, Any]:
        chosen = [one for one in recordings if one.take in takes and one.view == view]
        return np.array([geis.get(one, blank) for one in chosen]), [one.person for one in chosen]

    return pick


def guo_variants(pick: Pick) -> None:
    """Enrol the side view, and probe it and the view 18 degrees off."""
    geis, people = pick(ENROLLED)
    print("| Reduction | Nodes | ELM | LC-ELM | LC-PSO-ELM |\n| --- | --- | --- | --- | --- |")
    for name, reduction in (("LDA", LDA()), ("PCA", PCA(PCA_COMPONENTS, svd_solver="full"))):
        features = guo.gabor_elm(reduction)[:-1].fit(geis, people)
        known = features.transform(geis)
        probes = [(features.transform(x), y) for x, y in (pick(NORMAL), pick(NORMAL, "072"))]
        rank1 = partial(_rank1, known, people, probes)
        for nodes in (8, 25, guo.MAX_NODES):
            ridge = guo.RIDGE if nodes == guo.MAX_NODES else ELM().ridge
            cells = [
                rank1([kind(nodes, ridge, random_state=seed) for seed in range(SEEDS)])
                for kind in (ELM, LCELM, LCPSOELM)
            ]
            print(f"| {name} | {nodes} | {' | '.join(cells)} |", flush=True)
        print(f"| {name}, nearest neighbour | | {rank1([KNeighborsClassifier(1)])} | | |")


def _rank1(known: Any, people: Any, probes: Sequence[Any], classifiers: Sequence[Any]) -> str:
    fitted = [classifier.fit(known, people) for classifier in classifiers]
    means = (np.mean([one.score(*probe) for one in fitted]) for probe in probes)
    return " / ".join(f"{100 * mean:.1f}" for mean in means)


def liang_subsets(pick: Pick) -> None:
    """Show what each subset would score, and how often the clothing rule chooses it."""
    classifier = liang.GoldenRatioClassifier().fit(*pick(ENROLLED + NORMAL))
    print("\n| Subset | Bag: chosen | Bag: rank-1 | Coat: chosen | Coat: rank-1 |")
    print("| --- | --- | --- | --- | --- |")
    for kind in ClothingType:
        cells = []
        for geis, people in (pick(BAG), pick(COAT)):
            chosen = np.mean([clothing_type(clothing_edge(gei)) == kind for gei in geis])
            cells += [chosen, classifier.subsets_[kind].score(geis, people)]
        print(f"| {kind:d} | {' | '.join(f'{100 * cell:.1f}' for cell in cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="fit 10 people")
    parser.add_argument("--casia-b", type=Path, metavar="FOLDER", help="with views 072 and 090")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        if arguments.casia_b:
            pick = read_casia_b(arguments.casia_b)
            guo_variants(pick)
            liang_subsets(pick)
        else:
            costs(10 if arguments.quick else PEOPLE)


if __name__ == "__main__":
    main()
