"""Real people's clean silhouettes, spoilt as by poor video. They show what the gate may allow."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from gaitstream.gait.walk import Walk
from gaitstream.synthetic.faults import Faults, spoil
from gaitstream.synthetic.projection import COLUMNS_PX, FLOOR_PX, HEIGHT_PX, ROWS_PX
from tests.recognition.test_casia import COAT, ENROLLED, NORMAL, b, enrol, named_and_wrong


class Filmed:
    """Stands in for the projection of a generated walker."""

    def __init__(self, silhouettes):
        tall = [cv2.resize(each * np.uint8(255), (HEIGHT_PX,) * 2) > 127 for each in silhouettes]
        rows, side = (FLOOR_PX - HEIGHT_PX, ROWS_PX - FLOOR_PX), (COLUMNS_PX - HEIGHT_PX) // 2
        self._masks = np.pad(tall, ((0, 0), rows, (side, side))).view(np.uint8)

    def walker(self):
        return self._masks

    def shadow(self, _slant):
        return np.zeros_like(self._masks)


def spoilt(pairs, camera, rng):
    """Keep one cycle of each walk. A person's faults are alike from walk to walk."""
    outfits = {person: camera.varied(rng, 0.3) for person, _ in pairs}

    def rough(cycle, faults):
        silhouettes = spoil(Filmed(cycle.silhouettes), faults.varied(rng, 0.3), rng)
        return Walk((replace(cycle, silhouettes=silhouettes),), "left")

    return [(person, rough(walk.cycles[0], outfits[person])) for person, walk in pairs if walk]


@pytest.fixture(scope="module")
def site():
    rng = np.random.default_rng(0)
    camera, other = Faults.random(1, rng), Faults.random(1, rng)
    enrolled = b(ENROLLED[:3])
    walks = spoilt(enrolled + b(NORMAL[:1]), camera, rng)
    people = [person for person, _ in b(COAT[:1])]
    galleries = [
        enrol(walks[: len(enrolled)], set(rng.choice(people, 6, replace=False))) for _ in range(12)
    ]
    return galleries, {
        "same": walks[len(enrolled) :],
        "another camera": spoilt(b(NORMAL[1:]), other, rng),
        "coat": spoilt(b(COAT[:1]), camera, rng),
    }


def test_rough_walks_are_told_from_clean_ones(site):
    assert np.mean([each.templates.roughness for each in site[0]]) > 0.6
    for takes in (ENROLLED, ("nm-01", "cl-01", "bg-01")):
        assert enrol(b(takes)).templates.roughness < 0.3


@pytest.mark.parametrize(("probes", "floor"), [("same", 90), ("another camera", 57), ("coat", 45)])
def test_the_gate_keeps_its_rate_on_rough_walks(site, probes, floor):
    named, wrong = named_and_wrong(site[0], site[1][probes])
    assert wrong <= 1
    assert named >= floor
