"""However a walk was recorded, it gets the same name."""

import struct
from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from gaitstream.settings.root import Settings
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.video.reader import Video
from gaitstream.video.source import source_from
from tests.video.clips import KNOWN, SCENE, extracted, finals, names, pictures, remux, write


def assert_known(source, settings=None):
    result = extracted(source, settings)
    assert result.error is None
    assert names(result.sightings) == ["known"]
    (walk,) = [sighting.walk for sighting in finals(result.sightings)]
    assert [cycle.period_s for cycle in walk.cycles] == pytest.approx(
        [KNOWN.period_s] * len(walk.cycles), rel=0.1
    )
    assert walk.direction == "left"


def first_frame(source, settings):
    with Video(source_from(str(source), settings), settings.ingest) as video:
        return next(video.frames())


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [
        ("walk.mp4", "libx264", "yuv420p"),
        ("walk.mov", "libx264", "yuv444p"),
        ("walk.avi", "libx264", "yuv420p"),
        ("walk.ts", "libx264", "yuv420p"),
        ("walk.flv", "libx264", "yuv420p"),
        ("walk.h264", "libx264", "yuv420p"),
        ("walk.mkv", "libx265", "yuv420p10le"),
        ("walk.hevc", "libx265", "yuv420p"),
        ("walk.webm", "libvpx-vp9", "yuv420p"),
        ("walk.avi", "mjpeg", "yuvj422p"),
        ("walk.mjpeg", "mjpeg", "yuvj420p"),
        ("walk.avi", "mpeg4", "yuv420p"),
        ("walk.avi", "rawvideo", "bgr24"),
        ("grey.mkv", "ffv1", "gray"),
        ("grey.mp4", "libx264", "gray"),
    ],
)
def test_codecs_and_containers(tmp_path, name, codec, pixels):
    assert_known(write(tmp_path / name, codec=codec, pixels=pixels))


def test_odd_width_and_height(tmp_path):
    odd = [image[:-1, :-3] for image in pictures()]
    assert_known(write(tmp_path / "odd.webm", odd, codec="libvpx-vp9"))


@pytest.mark.parametrize("fps", [10, 15, 60])
def test_frame_rates(tmp_path, fps):
    images = list(replace(SCENE, fps=fps).frames())
    assert_known(write(tmp_path / "walk.mp4", images, fps=fps, keyframe_every=fps))


def test_uneven_rate(tmp_path):
    steps_s = np.random.default_rng(0).choice([0.02, 0.04, 0.09], 200)
    times_s = [time_s for time_s in np.cumsum(steps_s) if time_s < SCENE.duration_s]
    assert_known(write(tmp_path / "walk.mkv", [*map(SCENE.frame, times_s)], times_s=times_s))


def test_repeated_frames(tmp_path):
    thrice = [image for image in replace(SCENE, fps=10).frames() for _ in range(3)]
    assert_known(write(tmp_path / "walk.mp4", thrice, fps=30))


@pytest.mark.parametrize(("bunch", "b_frames"), [(2, "0"), (5, "0"), (5, "3"), (25, "0")])
def test_frames_stamped_in_bunches(tmp_path, bunch, b_frames):
    times_s = [n // bunch * bunch / 25 + n % bunch / 1000 for n in range(len(pictures()))]
    assert_known(write(tmp_path / "walk.mkv", times_s=times_s, options={"bf": b_frames}))


@pytest.mark.parametrize("name", ["walk.h264", "walk.mp4"])
def test_a_given_rate_overrules_the_file_s_own(tmp_path, name):
    path = write(tmp_path / name, list(replace(SCENE, fps=12).frames()), fps=25)
    assert_known(path, Settings(ingest={"fps": 12}))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp"])
def test_a_photo_is_called_a_photo_whatever_its_name(tmp_path, suffix):
    cv2.imencode(suffix, pictures()[60])[1].tofile(tmp_path / "Zoë")
    assert "it is a photo" in str(extracted(tmp_path / "Zoë").error)


@pytest.mark.filterwarnings("error")
def test_black_bars(tmp_path):
    images = [np.pad(image, ((30, 30), (40, 40), (0, 0))) for image in pictures()]
    assert_known(write(tmp_path / "walk.mp4", images))


def test_header_claims_2000_fps_over_true_timestamps(tmp_path):
    times_s = np.arange(len(pictures())) / 25
    assert_known(write(tmp_path / "walk.mkv", fps=2000, times_s=times_s))


@pytest.mark.parametrize("name", ["walk.mp4", "walk.h264"])
def test_timestamps_claim_2000_fps_too(tmp_path, name):
    assert_known(write(tmp_path / name, fps=2000))


def test_an_avi_header_that_claims_2000_fps(tmp_path):
    path = write(tmp_path / "walk.avi", codec="mjpeg", pixels="yuvj420p")
    content = bytearray(path.read_bytes())
    struct.pack_into("<II", content, content.index(b"vids") + 20, 1, 2000)
    path.write_bytes(content)
    with av.open(str(path)) as container:
        assert container.streams.video[0].average_rate == 2000
    assert_known(path)


def test_a_file_without_timestamps_keeps_the_rate_in_its_codec(tmp_path):
    assert_known(write(tmp_path / "walk.h264", list(replace(SCENE, fps=12).frames()), fps=12))


def test_a_file_without_any_timing_takes_the_set_rate(tmp_path):
    images = list(replace(SCENE, fps=12).frames())
    path = write(tmp_path / "walk.mjpeg", images, codec="mjpeg", pixels="yuvj420p")
    assert_known(path, Settings(ingest={"fps": 12}))


def test_sound_that_outlasts_the_picture_and_a_data_track(tmp_path):
    def add_tracks(container, _):
        sound = container.add_stream("mp2", 48000, layout="mono")
        data = container.add_data_stream("bin_data")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 48000 * 9), np.int16), "s16", "mono")
        silence.sample_rate = 48000
        container.mux(sound.encode(silence))
        packet = av.Packet(b"GPS")
        packet.stream, packet.pts, packet.dts = data, 0, 0
        container.mux(packet)

    assert_known(write(tmp_path / "walk.ts", prepare=add_tracks))


def test_metadata_that_is_not_utf8(tmp_path):
    def tag(container, stream):
        container.metadata["title"] = stream.metadata["handler_name"] = "Caf? ??"

    path = write(tmp_path / "walk.mov", prepare=tag)
    assert path.read_bytes().count(b"Caf? ??") == 2
    path.write_bytes(path.read_bytes().replace(b"Caf? ??", b"Caf\xe9 \xff\xfe"))
    assert_known(path)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotation_tag(tmp_path, turns):
    stored = [np.rot90(image, -turns) for image in pictures()]
    tag = lambda _, stream: stream.set_display_rotation(90 * turns)  # noqa: E731
    assert_known(write(tmp_path / "phone.mp4", stored, prepare=tag))


def test_rotation_setting(tmp_path):
    path = write(tmp_path / "walk.mp4", [np.rot90(image) for image in pictures()])
    assert_known("hall", Settings(cameras={"hall": {"source": str(path), "rotation": 90}}))


def half_width():
    size = (SCENE.size[0] // 2, SCENE.size[1])
    return [cv2.resize(image, size, interpolation=cv2.INTER_AREA) for image in pictures()]


def tag_wide_pixels(_, stream):
    stream.codec_context.sample_aspect_ratio = Fraction(2)


@pytest.mark.parametrize("name", ["walk.mp4", "walk.ts"])
def test_tagged_pixel_aspect(tmp_path, name):
    assert_known(write(tmp_path / name, half_width(), prepare=tag_wide_pixels))


def test_untagged_pixel_aspect_by_setting(tmp_path):
    path = write(tmp_path / "walk.mp4", half_width())
    assert_known("hall", Settings(cameras={"hall": {"source": str(path), "pixel_aspect": 2}}))
    assert_known(path, Settings(ingest={"pixel_aspect": 2}))


def test_pixels_are_made_square_before_the_turn(tmp_path):
    path = write(tmp_path / "walk.mp4", half_width()[:3], prepare=tag_wide_pixels)
    frame = first_frame(path, Settings(ingest={"rotation": 270}))
    assert (frame.luma.shape, frame.chroma[0].shape) == ((320, 224), (160, 112))


@pytest.mark.parametrize("name", ["Zoë & co/走廊 1.mp4", "12:30 50%.mp4", "-x #1?.mp4", "0"])
def test_paths_are_kept_as_typed(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    write(tmp_path / "walk.mp4").rename(tmp_path / name)
    assert [sighting.input for sighting in finals(extracted(name).sightings)] == [name]


def test_timestamps_that_start_hours_in(tmp_path):
    def shift(_, packet):
        hours = round(3 * 3600 / packet.time_base)
        packet.pts, packet.dts = packet.pts + hours, packet.dts + hours
        return True

    path = remux(write(tmp_path / "walk.mp4"), tmp_path / "late.ts", shift)
    assert_known(path)
    assert finals(extracted(path).sightings)[0].end_s < SCENE.duration_s


@pytest.mark.parametrize(("keyframe_every", "samples"), [(25, 5), (50, 3), (250, 9)])
def test_a_large_picture_with_the_walker_in_its_first_frame(tmp_path, keyframe_every, samples):
    scene = Scene((Passage(KNOWN, start_s=0, start_x=0.9),), (1280, 720), seconds=4.2)
    coding = {"keyframe_every": keyframe_every, "options": {"preset": "ultrafast"}}
    path, settings = write(tmp_path / "walk.mp4", pictures(scene), **coding), Settings()
    with Video(source_from(str(path), settings), settings.ingest) as video:
        assert len(video.opening()) == samples
    assert_known(path)
