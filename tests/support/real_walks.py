"""The walks in the real data sets, extracted once in a run."""

from functools import cache

import numpy as np

from gaitstream.evaluation.corpus import extract_corpus
from gaitstream.evaluation.datasets import find_data_set
from gaitstream.extraction.silhouettes import walks_from_masks
from gaitstream.gait.packing import pack_walk
from gaitstream.settings.root import Settings
from tests.support.needs import data_set
from tests.support.once import once


@cache
def casia_takes(data):
    """Return the name of each take that anyone has, such as `nm-01/090`."""
    names = {}
    for path in sorted(data_set(data).glob("*.npz")):
        with np.load(path) as archive:
            names |= dict.fromkeys(archive)
    return list(names)


def casia_walks(data, take):
    """Map everyone who has this take to its packed walks, the longest first.

    The archives are read straight away: as folders of PNG files they take minutes.
    """
    paths = sorted(data_set(data).glob("*.npz"))

    def extract():
        found = {}
        for path in paths:
            with np.load(path) as archive:
                if take in archive:
                    walks = walks_from_masks(np.unpackbits(archive[take], axis=1))
                    walks = sorted(walks, key=lambda walk: -len(walk.cycles))
                    found[path.stem] = tuple(map(pack_walk, walks))
        return found

    return once((data, take), extract)


def kth_corpus():
    """Return what `evaluate` extracts from KTH under the default settings."""
    recordings = find_data_set(data_set("kth")).recordings
    return once("kth", lambda: extract_corpus(recordings, Settings(), lambda _: None))
