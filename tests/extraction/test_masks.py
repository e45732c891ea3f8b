"""Folders of silhouettes, in each form that publishers and users have them."""

import tracemalloc
from itertools import cycle, islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.errors import InputError
from gaitstream.extraction.pipeline import extract
from gaitstream.extraction.silhouettes import MaskExtractor, walks_from_masks
from gaitstream.extraction.tally import Tally
from gaitstream.gait.walk import MAX_CYCLE_FRAMES, MAX_WALK_CYCLES, SIZE
from gaitstream.settings.root import Settings
from gaitstream.synthetic.body import silhouettes
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.video.source import Source, source_from
from gaitstream.vision.drops import Drop
from gaitstream.vision.follower import MAX_WALKERS
from tests.extraction.walks import SLIM, STOUT, finals, likeness

FOLDER = Source("test", "folder", "masks")


def cropped(mask):
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + height, x : x + width]


@pytest.fixture(scope="module")
def precut():
    """Three seconds in the form of the published 64x64 sets."""
    masks = []
    for mask in silhouettes(SLIM):
        _, top, _, height = cv2.boundingRect(mask)
        left = round(np.nonzero(mask[: top + height // 2])[1].mean() - height / 2)
        masks.append(
            cv2.resize(np.roll(mask, -left, axis=1)[top : top + height, :height], (SIZE, SIZE))
            > 127
        )
    return np.array(masks)


def whole_frames(*passages, size=(320, 240)):
    scene = Scene(passages, size=size)
    return [scene.truth(index / 25) for index in range(round(scene.duration_s * 25))]


def test_precut_masks_pass_through_unchanged(precut):
    [walk] = walks_from_masks(precut)
    assert walk.direction == "unknown"
    for each in walk.cycles:
        start = round(each.start_s * 25)
        assert np.array_equal(each.silhouettes, precut[start : start + len(each.silhouettes)])
        assert each.stride == 0
    assert np.array_equal(walk.cycles[-1].silhouettes[-1], precut[-1])


def test_precut_masks_that_face_right_are_mirrored(precut):
    [left], [right] = walks_from_masks(precut), walks_from_masks(precut[:, :, ::-1])
    assert np.array_equal(left.gei, right.gei)


@pytest.mark.parametrize(
    "form",
    [
        pytest.param(lambda: silhouettes(SLIM), id="on the spot"),
        pytest.param(lambda: map(cropped, silhouettes(SLIM)), id="cropped tightly"),
        pytest.param(lambda: silhouettes(SLIM, height_px=500), id="large"),
        pytest.param(lambda: whole_frames(Passage(SLIM, height=0.5)), id="whole frames, left"),
        pytest.param(lambda: whole_frames(Passage(SLIM, rightwards=True)), id="and right"),
    ],
)
def test_every_form_gives_the_same_gei(precut, form):
    [walk] = walks_from_masks(form())
    assert likeness(walk.gei, walks_from_masks(precut)[0].gei) > 0.85


def test_litter_and_a_split_body_change_little():
    clean = whole_frames(Passage(SLIM, height=0.5))
    littered = np.array(clean)
    littered[:, 140:143] = 0
    littered[:, 0:55, 40:44] = littered[:, 30:33, 200:203] = 255
    [walk] = walks_from_masks(littered)
    assert likeness(walk.gei, walks_from_masks(clean)[0].gei) > 0.85


@pytest.mark.parametrize("fill", ["black", "white", "one pixel"])
def test_blank_masks_are_skipped_and_counted_once(precut, fill):
    masks, tally = precut.copy(), Tally()
    masks[[0, 20, 21, 50]] = fill == "white"
    masks[[0, 20, 21, 50], 5, 5] = fill != "black"
    [walk] = walks_from_masks(masks, tally=tally)
    assert (tally.frames, tally.drops) == (len(masks), {Drop.BLANK: 4})
    assert likeness(walk.gei, walks_from_masks(precut)[0].gei) > 0.9


@pytest.mark.parametrize(
    ("frames", "reason"),
    [(slice(0), "nothing moved"), (slice(12), "under two steps"), ([3] * 75, "stands")],
)
def test_masks_with_no_walk_say_why(precut, frames, reason):
    tally = Tally()
    assert walks_from_masks(precut[frames], tally=tally) == []
    assert reason in tally.why_nothing()


@pytest.mark.filterwarnings("error")
@given(
    seed=st.integers(0, 2**16),
    shape=st.tuples(st.integers(1, 130), st.integers(1, 130)),
    fps=st.sampled_from([1, 4, 7, 25, 240]),
)
def test_any_masks_give_sound_walks_or_none(seed, shape, fps):
    rng = np.random.default_rng(seed)
    noise = rng.random((40, *rng.integers(1, 12, 2))) + rng.random()
    masks = [cv2.resize(each, shape) > 1 for each in noise]
    for walk in walks_from_masks(masks, fps):
        for each in walk.cycles:
            assert 0 < len(each.silhouettes) <= MAX_CYCLE_FRAMES
            assert np.isfinite([each.period_s, each.height_px, each.stride, each.gei.sum()]).all()


def test_two_walkers_in_masks_are_not_alone():
    masks = whole_frames(Passage(SLIM), Passage(STOUT, rightwards=True), size=(720, 200))
    extractor = MaskExtractor(FOLDER, 25, Tally())
    walks = finals([each for mask in masks for each in extractor.update(mask)] + extractor.finish())
    assert sorted((walk.walk.direction, walk.alone) for walk in walks) == [
        ("left", False),
        ("right", False),
    ]


@pytest.mark.parametrize(("count", "walks"), [(MAX_WALKERS, MAX_WALKERS), (MAX_WALKERS + 1, 0)])
def test_a_crowd_past_the_limit_is_skipped(count, walks):
    masks, tally = np.tile(silhouettes(SLIM, height_px=80, seconds=2), count), Tally()
    assert len(walks_from_masks(masks, tally=tally)) == walks
    assert tally.main_drop() == (None if walks else Drop.CROWD)


def test_memory_does_not_grow_with_a_walk(precut):
    def peak(frames):
        tracemalloc.start()
        try:
            [walk] = walks_from_masks(islice(cycle(precut[:25]), frames))
            assert len(walk.cycles) == MAX_WALK_CYCLES
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(2500) < 1.2 * peak(250)


def test_a_damaged_folder_gives_its_walk_and_then_the_error(tmp_path, precut):
    for number, mask in enumerate(precut):
        cv2.imwrite(str(tmp_path / f"{number}.png"), mask.view(np.uint8))
    (tmp_path / "30.png").write_bytes(b"not a picture")
    (tmp_path / "Thumbs.db").touch()
    sightings = []
    with pytest.raises(InputError, match=r"30\.png"):
        sightings.extend(extract(source_from(str(tmp_path), Settings()), Settings()))
    [walk] = finals(sightings)
    assert likeness(walk.walk.gei, walks_from_masks(precut)[0].gei) > 0.95
