"""Skipping the frames of an empty scene loses no walk."""

from dataclasses import replace
from itertools import starmap

import av
import numpy as np
import pytest

from gaitstream.settings.root import Settings
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import QUICK_H264
from gaitstream.video.reader import Video
from gaitstream.video.skipping import MAX_HELD
from gaitstream.video.source import source_from
from tests.support.needs import data_set
from tests.video.clips import (
    KNOWN,
    SCENE,
    SIZE,
    extracted,
    finals,
    joined,
    names,
    pictures,
    remux,
    write,
)

EVERY_FRAME = Settings(ingest={"skip_empty": False})
LATE = replace(SCENE, passages=(Passage(KNOWN, start_s=4.5),), seconds=13)


def both_ways(path):
    """Return the result with skipping, and the final sightings with it and without."""
    skipping = extracted(path)
    saw_all = skipping.tally.frames == skipping.tally.reading.frames
    full = skipping if saw_all else extracted(path, EVERY_FRAME)
    assert (skipping.error, full.error, full.tally.reading.skipped) == (None, None, 0)
    return skipping, finals(skipping.sightings), finals(full.sightings)


def is_identical(one, other):
    return one.cycles == other.cycles and np.array_equal(one.walk.gei, other.walk.gei)


def same_walks(path):
    """Check that skipping finds the very silhouettes of full decoding, and return its result."""
    skipping, ours, theirs = both_ways(path)
    for one, other in zip(ours, theirs, strict=True):
        assert is_identical(one, other)
        assert one.start_s == pytest.approx(other.start_s)
    return skipping


def skipped_share(result):
    return result.tally.reading.skipped / result.tally.reading.frames


@pytest.mark.parametrize(
    ("name", "coding"),
    [
        ("b-frames.mp4", {}),
        ("open-gop.mkv", {"options": {"x264-params": "open-gop=1"}}),
        ("open-gop.ts", {"codec": "libx265"}),
        ("no-timestamps.h264", {}),
        ("b-frames.avi", {}),
        ("walk.webm", {"codec": "libvpx-vp9"}),
        ("all-keyframes.avi", {"codec": "mjpeg", "pixels": "yuvj420p"}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_same_walk_from_far_fewer_frames(tmp_path, name, coding):
    result = same_walks(write(tmp_path / name, pictures(LATE), **coding))
    assert names(result.sightings) == ["known"]
    assert skipped_share(result) > 0.3


@pytest.mark.parametrize("keyframe_s", [2.4, 5, 10])
@pytest.mark.parametrize("at_first", ["the same", "frequent"])
def test_a_walker_who_crosses_between_two_keyframes(tmp_path, keyframe_s, at_first):
    """A "smart codec" stretches its interval once the scene has been still for a while."""
    quick = replace(KNOWN, period_s=0.8)
    passage = Passage(quick, start_s=keyframe_s + 0.04, height=0.7)
    scene = Scene((passage,), (190, 224), seconds=2 * keyframe_s + 1)
    assert scene.leaves_s(passage) < 2 * keyframe_s
    coding = {"options": {"x264-params": "scenecut=0"}}
    parts = [
        write(tmp_path / "b.h264", pictures(scene), keyframe_every=round(25 * keyframe_s), **coding)
    ]
    if at_first == "frequent":
        parts.insert(0, write(tmp_path / "a.h264", pictures(scene)[:25] * 5, **coding))
    result = same_walks(joined(tmp_path / "whole.h264", *parts))
    assert len(finals(result.sightings)) == 1
    assert bool(skipped_share(result)) == (at_first == "frequent")


@pytest.mark.parametrize("keyframe_every", [25, 50])
@pytest.mark.parametrize("enters_s", [2.0, 2.35, 2.7, 3.3])
def test_the_briefest_walk_at_any_moment(tmp_path, enters_s, keyframe_every):
    passage = Passage(replace(KNOWN, period_s=0.8), start_s=enters_s, height=0.7)
    images = pictures(Scene((passage,), (190, 224), seconds=6))
    path = write(tmp_path / "a.mp4", images, keyframe_every=keyframe_every)
    assert len(finals(same_walks(path).sightings)) == 1


def test_a_large_picture_that_is_searched_less_often_gives_the_same_walk(tmp_path):
    scene = Scene((Passage(KNOWN, start_s=4.3, height=0.7),), (560, 560), seconds=8)
    result = same_walks(write(tmp_path / "a.mp4", list(scene.frames())))
    assert len(finals(result.sightings)) == 1
    assert skipped_share(result) > 0.4


def test_someone_who_comes_after_the_last_keyframe_is_seen(tmp_path):
    scene = Scene((Passage(KNOWN, start_s=5.04),), SIZE, seconds=6)
    path = write(tmp_path / "a.mp4", pictures(scene), options={"x264-params": "scenecut=0"})
    skipping, full = extracted(path), extracted(path, EVERY_FRAME)
    assert skipped_share(skipping) > 0.7
    assert skipping.tally.silhouettes == full.tally.silhouettes > 0


def test_an_empty_scene_costs_only_its_keyframes_and_its_last_second(tmp_path):
    path = write(tmp_path / "empty.mp4", list(Scene((), SIZE, seconds=8).frames()))
    tally = extracted(path).tally
    assert (tally.frames, tally.reading.skipped) == (8 + 24, 7 * 24)


def test_movement_in_an_ignored_region_does_not_stop_the_skipping(tmp_path):
    images = list(Scene((), SIZE, seconds=12).frames())
    for index, image in enumerate(images[110:]):
        image[20:70, 2 * (index % 37) :][:, :25] = 20
    path = write(tmp_path / "flag.mp4", images, options={"x264-params": "scenecut=0"})
    ignoring = Settings(cameras={"yard": {"source": str(path), "ignore": [0, 0, 0.3, 0.4]}})
    assert skipped_share(extracted(path)) < 0.6
    assert skipped_share(extracted("yard", ignoring)) > 0.85


def test_held_frames_come_out_once_and_in_order(tmp_path):
    path, settings = write(tmp_path / "a.mp4", pictures(LATE)[:110]), Settings()
    with Video(source_from(str(path), settings), settings.ingest) as video:
        video.opening()
        frames = video.frames(busy=lambda: False, has_motion=lambda frame: frame.time_s > 2.9)
        assert [round(25 * frame.time_s) for frame in frames] == [0, 25, *range(50, 110)]


def test_timestamps_that_stand_still_do_not_hold_packets_for_ever(tmp_path):
    def crowd(index, packet):
        packet.pts = packet.dts = min(packet.pts, 110 * 3600 + index)
        return True

    whole = write(tmp_path / "a.ts", [pictures()[0][:32, :32]] * 600, options={"bf": "0"})
    reading = extracted(remux(whole, tmp_path / "b.ts", crowd)).tally.reading
    assert 0 < reading.skipped < 110 + MAX_HELD


def as_a_camera_sends_it(clip, folder):
    """The real clips have one keyframe in ten seconds, which leaves next to nothing to skip."""
    path = folder / f"{clip.parent.name}-{clip.name}"
    with av.open(str(clip)) as source, av.open(str(path), "w") as output:
        video = source.streams.video[0]
        stream = output.add_stream("libx264", video.average_rate, QUICK_H264 | {"crf": "18"})
        coder, decoder = stream.codec_context, video.codec_context
        coder.width, coder.height, coder.thread_count = decoder.width, decoder.height, 1
        coder.gop_size = round(video.average_rate)
        for frame in source.decode(video):
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path


@pytest.mark.long
@pytest.mark.parametrize(
    ("folder", "pattern", "every"),
    [("kth", "*/*.mp4", 13), ("scenes", "[CI]*.mp4", 1), ("no-walker", "*.mp4", 1)],
)
def test_real_clips(tmp_path, folder, pattern, every):
    """A flicker between two quiet keyframes, which only full decoding sees, can teach the
    background a little. So on real video a few walks differ by some pixels."""
    skipped, pairs = 0, []
    for clip in sorted(data_set(folder).glob(pattern))[::every]:
        skipping, ours, theirs = both_ways(as_a_camera_sends_it(clip, tmp_path))
        assert [s.walk.direction for s in ours] == [s.walk.direction for s in theirs], clip
        skipped += skipping.tally.reading.skipped
        pairs += zip(ours, theirs, strict=True)
    assert skipped or folder == "scenes"  # Someone is in view there throughout.
    assert pairs or folder == "no-walker"
    assert sum(starmap(is_identical, pairs)) >= 0.8 * len(pairs)
    assert all(abs(one.start_s - other.start_s) < 0.6 for one, other in pairs)
