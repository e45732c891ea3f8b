"""Breaks in a stream, and files that are not what they should be."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import av
import numpy as np
import pytest

from gaitstream.errors import InputError
from gaitstream.settings.root import Settings
from gaitstream.synthetic.scene import Passage
from gaitstream.video.reader import Video
from gaitstream.video.source import source_from
from tests.video.clips import KNOWN, SCENE, extracted, finals, joined, names, pictures, remux, write

TWICE = replace(SCENE, passages=(*SCENE.passages, Passage(KNOWN, start_s=SCENE.duration_s + 2)))
MID_WALK = 75
"""The index of a keyframe with the walker in the middle of the picture."""


def times_and_restarts(path):
    settings = Settings()
    with Video(source_from(str(path), settings), settings.ingest) as video:
        frames = [(frame.time_s, frame.restart) for frame in video.frames()]
    times_s = [time_s for time_s, _ in frames]
    assert times_s == sorted(set(times_s))
    return times_s, [time_s for time_s, restart in frames if restart]


@pytest.mark.parametrize("jump_s", [-3, -7200, 0.7, 7200])
def test_no_cycle_spans_a_jump_in_time(tmp_path, jump_s):
    def part(name, images, start_s):
        times_s = start_s + np.arange(len(images)) / 25
        return write(tmp_path / name, images, times_s=times_s, options={"bf": "0"})

    before = part("before.ts", pictures()[:MID_WALK], 8000)
    after = part("after.ts", pictures()[MID_WALK:], 8000 + MID_WALK / 25 + jump_s)
    path = joined(tmp_path / "both.ts", before, after)
    times_s, restarts_s = times_and_restarts(path)
    assert restarts_s == [times_s[MID_WALK]]
    cycles = [cycle for last in finals(extracted(path).sightings) for cycle in last.walk.cycles]
    assert cycles
    for cycle in cycles:
        assert not cycle.start_s < restarts_s[0] < cycle.start_s + cycle.period_s - 0.1


@pytest.mark.parametrize(
    ("size", "pixels"), [((480, 270), "yuv420p"), (SCENE.size, "yuv422p10le")], ids=str
)
def test_size_or_pixel_format_changes_in_mid_stream(tmp_path, size, pixels):
    before = write(tmp_path / "before.h264", pictures()[:30])
    after = write(tmp_path / "after.h264", pictures(replace(SCENE, size=size)), pixels=pixels)
    path = joined(tmp_path / "both.h264", before, after)
    times_s, restarts_s = times_and_restarts(path)
    assert restarts_s == [times_s[30]]
    assert names(extracted(path).sightings) == ["known"]


@pytest.mark.parametrize("name", ["walk.mp4", "walk.mkv", "walk.avi", "walk.ts"])
def test_a_file_cut_short_is_used_and_reported(tmp_path, name):
    muxer = {"movflags": "faststart"} if name.endswith("mp4") else None
    path = write(tmp_path / name, pictures(TWICE), muxer=muxer)
    os.truncate(path, path.stat().st_size * 55 // 100 | 1)
    result = extracted(path)
    assert names(result.sightings) == ["known"]
    assert f"{path} is damaged: it is cut short at" in str(result.error)


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_damage_in_the_middle_is_reported_and_the_next_walk_named(tmp_path, codec):
    path = write(tmp_path / "walk.mp4", pictures(TWICE), codec=codec)
    with av.open(str(path)) as container:
        start = [packet.pos for packet in container.demux(video=0)][MID_WALK]
    with path.open("r+b") as file:
        file.seek(start)
        file.write(np.random.default_rng(0).bytes(6000))
    result = extracted(path)
    assert "frames are unusable" in str(result.error)
    assert set(names(result.sightings)) <= {"known", None}
    assert names(result.sightings)[-1] == "known"


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
@pytest.mark.parametrize(
    "lost", [range(10), [25], range(30, 34), [MID_WALK], range(60, 64)], ids=str
)
def test_lost_packets_give_no_false_walk_and_the_background_survives(tmp_path, codec, lost):
    whole = write(tmp_path / "whole.ts", pictures(TWICE), codec=codec, options={"bf": "0"})
    path = remux(whole, tmp_path / "lossy.ts", lambda index, _: index not in lost)
    sightings = extracted(path).sightings
    assert set(names(sightings)) <= {"known", None}
    assert names(sightings)[-1] == "known"
    assert finals(sightings)[-1].start_s > SCENE.duration_s


@pytest.mark.parametrize("lost", [range(10), [25]], ids=["joined late", "keyframe lost"])
def test_grey_h265_frames_never_come_out(tmp_path, lost):
    whole = write(tmp_path / "whole.ts", codec="libx265", options={"bf": "0"})
    path = remux(whole, tmp_path / "lossy.ts", lambda index, _: index not in lost)
    settings, means = Settings(), []
    with Video(source_from(str(path), settings), settings.ingest) as video:
        means += [frame.luma.mean() for frame in video.opening()]
        with suppress(InputError):
            means.extend(frame.luma.mean() for frame in video.frames())
    assert len(means) > len(pictures()) - 30
    assert bool(video.reading.damaged) == (25 in lost)
    assert min(means) > 160  # The scene averages 175; a missing reference is 128.


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.mp4", None, "no such file or directory"),
        ("x" * 300, None, "file name too long"),
        ("empty.mp4", b"", "the file is empty"),
        ("notes.mp4", b"Who walked on Monday?\n" * 100, "not a video"),
        ("notes.txt", b"Who walked on Monday?\n" * 100, "not a video"),
        ("noise.avi", np.random.default_rng(0).bytes(50_000), "not a video"),
        ("list.mp4", b"ffconcat version 1.0\nfile walk.mp4\n", "not a video"),
        ("list.m3u8", b"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nwalk.mp4\n", "not a video"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_is_not_a_video_gives_one_line(tmp_path, name, content, cause):
    write(tmp_path / "walk.mp4", pictures()[:5])
    if content is not None:
        (tmp_path / name).write_bytes(content)
    result = extracted(tmp_path / name)
    assert not result.sightings
    assert str(result.error).startswith(f"Cannot read {tmp_path / name}: ")
    assert cause in str(result.error)


def test_an_mp4_whose_index_was_never_written(tmp_path):
    path = write(tmp_path / "walk.mp4")
    os.truncate(path, path.stat().st_size // 2)
    assert "cut short before its index" in str(extracted(path).error)


def test_sound_alone(tmp_path):
    with av.open(str(tmp_path / "sound.mkv"), "w") as container:
        sound = container.add_stream("pcm_s16le", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), "s16", "mono")
        silence.sample_rate = 8000
        container.mux(sound.encode(silence))
    assert "holds no video" in str(extracted(tmp_path / "sound.mkv").error)


def test_frames_past_the_limit_are_refused(tmp_path):
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W9000 H9000 F25:1 C420\nFRAME\n" + bytes(99))
    assert "over the limit of 35 megapixels" in str(extracted(tmp_path / "huge.y4m").error)


@pytest.mark.parametrize("size", [2, 16])
def test_tiny_frames(tmp_path, size):
    result = extracted(write(tmp_path / "tiny.mp4", [image[:size, :size] for image in pictures()]))
    assert (result.sightings, result.error) == ([], None)


@pytest.mark.parametrize("name", ["walk.mp4", "walk.mkv", "walk.avi", "walk.ts"])
def test_random_damage_raises_nothing_but_input_errors(tmp_path, name):
    images = [image[::2, ::2] for image in pictures()[20:60]]
    whole = np.fromfile(write(tmp_path / name, images), np.uint8)
    rng, errors = np.random.default_rng(0), []
    for _ in range(25):
        damaged = whole.copy()
        places = np.r_[rng.integers(-900, 900, 4), rng.integers(0, len(whole), 4)]
        damaged[places] = rng.integers(0, 256, 8)
        damaged.tofile(tmp_path / name)
        errors.append(extracted(tmp_path / name).error)
    assert any(errors)


def test_a_stream_that_appears_late_costs_no_walk(tmp_path, monkeypatch):
    """At the end PyAV then reads past an array, and raises or not by what it finds there."""

    def open_unluckily(*arguments, really=av.open, **options):
        container = really(*arguments, **options)

        def demux(*streams):
            yield from container.demux(*streams)
            raise IndexError("list index out of range")

        facts = ("format", "streams", "size", "duration", "start_time", "metadata", "close")
        return SimpleNamespace(demux=demux, **{name: getattr(container, name) for name in facts})

    path = write(tmp_path / "walk.ts")
    monkeypatch.setattr(av, "open", open_unluckily)
    result = extracted(path)
    assert (len(finals(result.sightings)), result.error) == (1, None)


def test_hardware_that_is_not_there_is_named(tmp_path):
    path = write(tmp_path / "walk.mp4", pictures()[:5])
    absent = "vaapi" if sys.platform == "darwin" else "videotoolbox"
    error = extracted(path, Settings(ingest={"hardware": absent})).error
    assert f"ingest.hardware: {absent}" in str(error)
    assert "decodes only on: the CPU" in str(error)
