"""Tracking and the walking check on real recordings. Run with -s to see the figures."""

from collections import Counter, defaultdict
from itertools import groupby

import numpy as np
import pytest

from gaitstream.extraction.pipeline import extract
from gaitstream.gait import tracklet
from gaitstream.gait.walk import SIZE
from gaitstream.settings.root import Settings
from gaitstream.video.source import source_from
from gaitstream.vision import boxes
from tests.extraction.walks import finals
from tests.support.needs import data_set
from tests.support.real_walks import casia_takes, casia_walks

PETS_FPS = 7
VISITS_S = {
    "one-by-one": ((5, 21), (22, 46), (50, 71), (74, 88), (92, 121), (122, 137)),
    "CAVIAR1": ((0, 23), (11, 25)),
    "HumanBody2": ((0, 6), (8, 16), (17, 25), (21, 30), (0, 30)),
    "IBMtest2": ((0, 2.5), (1.2, 3.6)),
}
"""When each person is in view, model-labelled from about a frame a second. CAVIAR1 also has one who
stands at the far end, and the top of a head in its last two seconds."""
INSIDE = 0.4
"""A frame shows a second person when this share of their box lies in the silhouette's."""


def sightings_of(path, **options):
    return extract(source_from(str(path), Settings()), Settings(), **options)


def reports_of(path):
    misses = []
    return finals(sightings_of(path, on_miss=misses.append)) + misses


def people_in(outline, labels):
    """Return who is in an outline, by the publisher's boxes: the best match and any others."""
    left, width = outline.origin_xy[0], outline.mask.shape[1] * outline.pixel_xy[0]
    box = (left, outline.top, left + width, outline.bottom)
    people = {who: (x - w / 2, y - h / 2, x + w / 2, y + h / 2) for _, who, x, y, w, h in labels}
    touched = {who: theirs for who, theirs in people.items() if boxes.overlap(theirs, box) > 0.1}
    best = sorted(touched, key=lambda who: boxes.overlap(touched[who], box))[-1:]
    inside = (who for who, b in people.items() if boxes.shared(b, box) > INSIDE * boxes.area(b))
    return {*best, *inside}


def masks_of_each_cycle(monkeypatch):
    """Return a list that gains, for each cycle that is made, the masks that went into it."""
    cycles, unturned = [], {}
    normalise, levelled = tracklet.normalise, tracklet.levelled

    def noting_levelled(outline, degrees):
        turned = levelled(outline, degrees)
        unturned[turned] = outline
        return turned

    def noting_normalise(outlines, path, size):
        if size == SIZE:
            cycles.append([unturned.get(each, each).mask for each in outlines])
        return normalise(outlines, path, size)

    monkeypatch.setattr(tracklet, "levelled", noting_levelled)
    monkeypatch.setattr(tracklet, "normalise", noting_normalise)
    return cycles


def test_pets_cycles_show_one_person_each(monkeypatch):
    scenes = data_set("scenes")
    truth = np.loadtxt(scenes / "PETS-S2L1-boxes.csv", delimiter=",", skiprows=1)
    shown, nearest, misses = {}, defaultdict(Counter), []

    def observer(frame, tracks):
        labels = truth[truth[:, 0] == round(frame.time_s * PETS_FPS)]
        for seen in tracks:
            if seen.outline:
                people = shown[seen.outline] = people_in(seen.outline, labels)
                nearest[seen.track].update(people)

    made = masks_of_each_cycle(monkeypatch)
    sightings = list(
        sightings_of(scenes / "PETS-S2L1.mp4", observer=observer, on_miss=misses.append)
    )
    in_mask = {id(outline.mask): people for outline, people in shown.items()}
    cycles = [{who for mask in masks for who in in_mask[id(mask)]} for masks in made]
    mixed, people = sum(len(each) > 1 for each in cycles), set().union(*cycles)
    print(f"\nPETS-S2L1: {mixed} of {len(cycles)} cycles show more than one person;", end=" ")
    print(f"{len(people)} of {len(set(truth[:, 1]))} people have a cycle")
    reports = finals(sightings) + misses
    # The misses of a pair share their times, and the first has the track that was followed.
    together = [list(group) for _, group in groupby(reports, lambda r: (r.start_s, r.end_s))]
    reported = {who for g in together for who, _ in nearest[g[0].track].most_common(len(g))}
    print(f"{len(reported)} are the subject of one of {len(reports)} reports")
    assert len(reported) >= 0.95 * len(set(truth[:, 1]))
    assert len(cycles) >= 120
    assert sum(not each for each in cycles) < 0.1 * len(cycles)
    assert mixed < 0.02 * len(cycles)


def test_no_report_where_nobody_walks():
    reports = {
        path.name: len(reports_of(path)) for path in sorted(data_set("no-walker").glob("*.mp4"))
    }
    print(f"\nReports with nobody walking: {reports}")
    assert len(reports) >= 5
    assert not any(reports.values())


@pytest.mark.parametrize("clip", VISITS_S)
def test_everyone_who_comes_and_goes_has_a_report_of_their_own(clip):
    reports, visits_s = reports_of(data_set("scenes") / f"{clip}.mp4"), VISITS_S[clip]
    print(f"\n{clip}: {len(reports)} reports for {len(visits_s)} visits")
    # Where people cross or show in a window, one visit may give several.
    assert len(reports) <= len(visits_s) + (2 if clip == "one-by-one" else 5)
    middles_s = sorted((each.start_s + each.end_s) / 2 for each in reports)
    for start_s, end_s in visits_s:
        during = [each for each in middles_s if start_s < each < end_s]
        assert during, (start_s, end_s)
        middles_s.remove(during[0])


def test_each_casia_a_recording_is_one_walk():
    takes = (casia_walks("casia-a", take) for take in casia_takes("casia-a"))
    counts = [len(walks) for take in takes for walks in take.values()]
    assert set(counts) == {1}
