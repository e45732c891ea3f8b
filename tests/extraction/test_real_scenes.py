"""Tracking and the walking check on real recordings. Run with -s to see the figures."""

from collections import defaultdict

import numpy as np

from gaitstream.extraction.pipeline import extract
from gaitstream.extraction.silhouettes import walks_from_masks
from gaitstream.settings.root import Settings
from gaitstream.video.source import source_from
from gaitstream.vision import boxes
from tests.extraction.walks import finals
from tests.support.needs import data_set

PETS_FPS = 7
INSIDE = 0.4
"""A frame shows a second person when this share of their box lies in the silhouette's."""


def sightings_of(path, observer=None):
    return extract(source_from(str(path), Settings()), Settings(), observer=observer)


def people_in(outline, labels):
    """Return who is in an outline, by the publisher's boxes: the best match and any others."""
    left, width = outline.origin_xy[0], outline.mask.shape[1] * outline.pixel_xy[0]
    box = (left, outline.top, left + width, outline.bottom)
    people = {who: (x - w / 2, y - h / 2, x + w / 2, y + h / 2) for _, who, x, y, w, h in labels}
    touched = {who: theirs for who, theirs in people.items() if boxes.overlap(theirs, box) > 0.1}
    best = sorted(touched, key=lambda who: boxes.overlap(touched[who], box))[-1:]
    inside = (who for who, b in people.items() if boxes.shared(b, box) > INSIDE * boxes.area(b))
    return {*best, *inside}


def test_pets_cycles_show_one_person_each():
    scenes = data_set("scenes")
    truth = np.loadtxt(scenes / "PETS-S2L1-boxes.csv", delimiter=",", skiprows=1)
    shown, numbers = defaultdict(list), {}

    def observer(frame, tracks):
        labels = truth[truth[:, 0] == round(frame.time_s * PETS_FPS)]
        for seen in tracks:
            numbers[seen.track] = seen.number
            if seen.outline:
                shown[seen.number].append((frame.time_s, people_in(seen.outline, labels)))

    cycles = []
    for sighting in list(sightings_of(scenes / "PETS-S2L1.mp4", observer)):
        if not sighting.last:
            start_s = sighting.walk.cycles[-1].start_s
            frames = shown[numbers[sighting.track]]
            cycles.append({p for t, ps in frames if start_s <= t <= sighting.end_s for p in ps})
    mixed, people = sum(len(each) > 1 for each in cycles), set().union(*cycles)
    print(f"\nPETS-S2L1: {mixed} of {len(cycles)} cycles show more than one person;", end=" ")
    print(f"{len(people)} of {len(set(truth[:, 1]))} people have a cycle")
    assert len(cycles) >= 120
    assert sum(not each for each in cycles) < 0.1 * len(cycles)
    assert mixed < 0.02 * len(cycles)


def test_no_walk_where_nobody_walks():
    paths = sorted(data_set("no-walker").glob("*.mp4"))
    walks = {path.name: len(finals(sightings_of(path))) for path in paths}
    print(f"\nWalks with nobody walking: {walks}")
    assert set(walks.values()) == {0}


def test_each_casia_a_recording_is_one_walk():
    counts = [
        len(walks_from_masks(np.unpackbits(packed, axis=1)))
        for path in sorted(data_set("casia-a").glob("*.npz"))
        for packed in np.load(path).values()
    ]
    assert set(counts) == {1}
