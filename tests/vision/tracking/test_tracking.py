"""Following boxes, and zones."""

from hypothesis import given
from hypothesis import strategies as st

from gaitstream.vision import boxes
from gaitstream.vision.tracking.tracker import Tracker
from gaitstream.vision.tracking.zones import Zones

SHAPE = (200, 800)
BOXES = st.builds(
    lambda x, y, width, height: (x, y, x + width, y + height),
    *[st.integers(0, 90)] * 2,
    *[st.integers(1, 110)] * 2,
)


def body(x):
    return x, 50, x + 40, 150


def joined(a, b):
    return [boxes.union([a, b])] if boxes.shared(a, b) else [a, b]


def follow(frames):
    """Return for each frame the tracks that have a blob to themselves, from left to right."""
    tracker, result = Tracker(20), []
    for index, blobs in enumerate(frames):
        tracks = tracker.update(blobs, index / 25)
        clear = [track for track in tracks if track.seen_s == index / 25 and not track.crowded]
        result.append(sorted(clear, key=lambda track: track.box))
    return result


def test_a_track_outlasts_a_short_absence_but_not_a_long_one():
    for hidden, same in ((8, True), (25, False)):
        seen = follow([[] if 30 <= i < 30 + hidden else [body(3 * i)] for i in range(70)])
        assert (seen[0] == seen[-1]) == same


def test_tracks_pass_through_each_other():
    frames = [joined(body(3 * i), body(300 - 3 * i)) for i in range(100)]
    seen = follow(frames)
    assert seen[-1] == seen[0][::-1]
    assert all(not clear for clear, blobs in zip(seen, frames, strict=True) if len(blobs) == 1)


def test_tracks_start_afresh_after_one_overtakes_another():
    seen = follow([joined(body(4 * i), body(100 + 2 * i)) for i in range(100)])
    assert len(seen[-1]) == 2
    assert not set(seen[-1]) & set(seen[0])


def test_a_pair_that_parts_is_two_new_tracks():
    seen = follow([joined(body(3 * i), body(20 + 3 * i + max(i - 40, 0))) for i in range(80)])
    assert len(seen[-1]) == 2
    assert seen[0][0] not in seen[-1]


def test_a_loose_head_stays_with_its_body():
    parts = [(130, 50, 150, 66), (120, 72, 160, 150)]
    seen = follow([parts if i == 40 else [body(3 * i)] for i in range(41)])
    assert [track.box for track in seen[-1]] == [body(120)]


@given(st.lists(st.lists(BOXES, max_size=5, unique=True), max_size=40))
def test_any_blobs_give_a_bounded_number_of_distinct_tracks(frames):
    for clear, blobs in zip(follow(frames), frames, strict=True):
        assert len(set(clear)) == len(clear) <= len(blobs)


def test_a_zone_goes_by_the_feet():
    zones = Zones(zone=((0, 0.7), (0.5, 0.7), (0.5, 1), (0, 1)))
    assert zones.watches((100, 50, 140, 200), SHAPE)
    assert not zones.watches((100, 20, 140, 120), SHAPE)
    assert not zones.watches((500, 50, 540, 150), SHAPE)


def test_overlapping_ignored_regions_hide_a_clock_but_not_a_passer_by():
    strip = ((0, 0), (0.5, 0), (0.5, 0.35), (0, 0.35))
    zones = Zones(ignore=[strip, strip])
    assert zones.ignores((10, 10, 200, 40), SHAPE)
    assert not zones.ignores(body(100), SHAPE)
