"""One connection to a camera."""

import threading
import time
import traceback
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from urllib.parse import quote

import av
import numpy as np
import pytest

from gaitstream.errors import InputError
from gaitstream.extraction.pipeline import extract
from gaitstream.extraction.tally import Tally
from gaitstream.settings.root import Settings
from gaitstream.synthetic.scene import Passage
from gaitstream.video import feed
from gaitstream.video.feed import MAX_DELAY_S, MAX_WAITING_BYTES, Backlog
from gaitstream.video.packets import Chunk
from gaitstream.video.reader import Video
from gaitstream.video.reading import Reading
from gaitstream.video.source import source_from
from tests.support.needs import free_port, wait_for
from tests.support.rtsp import USER, RtspServer
from tests.video import servers
from tests.video.clips import KNOWN, SCENE, extracted, finals, names, pictures, write

SETTINGS = Settings()
LATE = replace(SCENE, passages=(Passage(KNOWN, start_s=6),), seconds=12)
PASSWORD = "s3cr@t#5%/x:y"


def connected(url, **options):
    return Video(source_from(url, SETTINGS), SETTINGS.ingest, **options)


def first_walk(url, tally=None):
    sightings = extract(source_from(url, SETTINGS), SETTINGS, tally=tally)
    last = next(sighting for sighting in sightings if sighting.last)
    sightings.close()
    return last


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_rtsp_joined_in_mid_gop_gives_the_walk_of_full_decoding(tmp_path, rtsp_server, codec):
    path = write(tmp_path / "walk.mp4", pictures(LATE), codec=codec)
    (full,) = finals(extracted(path, Settings(ingest={"skip_empty": False})).sightings)
    tally, began = Tally(), datetime.now(UTC)
    live = first_walk(rtsp_server.publish(path, speed=3, offset_s=0.9).url, tally)
    assert names([live]) == ["known"]
    assert (live.cycles, live.input, live.start_s) == (full.cycles, None, None)
    assert np.abs(live.walk.gei - full.walk.gei).mean() < 0.01
    assert began < live.ended_at < datetime.now(UTC) + timedelta(seconds=1)
    assert tally.reading.skipped > 25
    assert tally.reading.damaged == 0


@pytest.mark.parametrize("bunch", [1, 5])
def test_http_mjpeg_is_timed_by_arrival(bunch):
    images = list(replace(SCENE, fps=12).frames())
    with servers.serving(servers.mjpeg(images[:1] * 12 + images, 12, bunch)) as server:
        walk = first_walk(f"http://{server.host}/video")
    period_s = np.median([cycle.period_s for cycle in walk.walk.cycles])
    assert period_s == pytest.approx(KNOWN.period_s, rel=0.1)


def test_a_camera_whose_stamps_claim_2000_fps_is_timed_by_arrival(tmp_path, rtsp_server):
    path = write(tmp_path / "fast.mp4", pictures()[:50], fps=2000, options={"bf": "0"})
    with connected(rtsp_server.publish(path, speed=25 / 2000).url) as video:
        frames = list(islice(video.frames(), 60))
    assert frames[-1].time_s > 0.3  # By the stamps it would be 0.03.


def test_a_stream_that_ends_is_a_lost_camera(tmp_path, rtsp_server):
    with connected(rtsp_server.publish(write(tmp_path / "walk.mp4"), speed=4).url) as video:
        frames = video.frames()
        next(frames)
        rtsp_server.kill()
        with pytest.raises(InputError, match=r"Lost 127\.0\.0\.1:\d+/door: "):
            list(frames)


def test_a_stall_is_noticed_before_ffmpeg_times_out(tmp_path, rtsp_server):
    camera = rtsp_server.publish(write(tmp_path / "walk.mp4"), speed=4)
    with connected(camera.url) as video:
        frames = video.frames()
        next(frames)
        camera.stalled.set()
        stalled_s = time.monotonic()
        with pytest.raises(InputError, match="sent no video for 5 s"):
            list(frames)
    assert time.monotonic() - stalled_s < 9.9


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
def test_a_camera_that_accepts_and_says_nothing(scheme):
    with (
        servers.serving(servers.mute) as server,
        pytest.raises(InputError, match="does not answer"),
    ):
        connected(f"{scheme}://{server.host}/live")


def test_a_wrong_path(rtsp_server):
    with pytest.raises(InputError, match="no stream at that path"):
        connected(rtsp_server.url("nowhere"))


def test_a_recording_on_a_web_server_is_not_replayed_for_ever(tmp_path):
    path = write(tmp_path / "walk.mp4", muxer={"movflags": "faststart"})
    with (
        servers.serving(servers.a_file(path)) as server,
        pytest.raises(InputError, match="Download"),
    ):
        connected(f"http://{server.host}/walk.mp4")


def test_a_local_camera_that_is_not_there():
    with pytest.raises(InputError, match="Cannot read video250: "):
        connected("/dev/video250")


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
@pytest.mark.parametrize("typed", [PASSWORD, quote(PASSWORD, safe="")], ids=["plain", "encoded"])
def test_a_password_reaches_the_camera_intact(scheme, typed):
    logins = []
    with servers.serving(servers.asking_for_a_password(logins)) as server:
        url = f"{scheme}://admin:{typed}@{server.host}/live"
        with pytest.raises(InputError, match="refused the user name or password") as error:
            connected(url)
    assert logins[0] == f"admin:{PASSWORD}"
    assert "s3cr" not in "".join(traceback.format_exception(error.value))


@pytest.mark.parametrize("password", ["s3cr@t#5%/x", "looks%40encoded"])  # mediamtx takes no colon.
def test_a_real_server_accepts_the_password(tmp_path, password):
    with RtspServer(tmp_path, password) as server:
        server.publish(write(tmp_path / "walk.mp4", pictures()[:25]), speed=4)
        with connected(server.url(login=f"{USER}:{password}")) as video:
            assert next(video.frames()).luma.shape == SCENE.size[::-1]


def test_a_refused_connection_shows_no_password():
    url = f"rtsp://admin:{PASSWORD}@127.0.0.1:{free_port()}/live"
    with pytest.raises(InputError, match="connection refused") as error:
        connected(url)
    assert "s3cr" not in "".join(traceback.format_exception(error.value))


def test_slow_processing_drops_counted_frames_and_resumes_cleanly(
    tmp_path, rtsp_server, monkeypatch
):
    monkeypatch.setattr(feed, "MAX_DELAY_S", 0.5)
    path = write(tmp_path / "walk.mp4", options={"bf": "0"})
    with connected(rtsp_server.publish(path, speed=4).url) as video:
        frames = video.frames()
        next(frames)
        wait_for(lambda: video.reading.dropped)
        after = list(islice(frames, 30))
    assert sum(frame.restart for frame in after) >= 1
    assert video.reading.damaged == 0


def test_stopping_is_no_fault(tmp_path, rtsp_server):
    stop, threads = threading.Event(), threading.active_count()
    with connected(
        rtsp_server.publish(write(tmp_path / "walk.mp4"), speed=4).url, stop=stop
    ) as video:
        for _ in video.frames():
            stop.set()
    wait_for(lambda: threading.active_count() <= threads + 1)  # The one more is the publisher.


def chunk(index, size=100, keyframe_every=25):
    packet = av.Packet(size)
    packet.is_keyframe = index % keyframe_every == 0
    return Chunk(packet, index / 25, True, 0.0)


@pytest.mark.parametrize(("size", "keyframe_every"), [(100, 25), (2**20, 1), (2**20, 70)])
def test_delay_and_memory_are_bounded_and_every_drop_is_counted(size, keyframe_every):
    reading, taken = Reading(), []
    backlog = Backlog(reading)
    for index in range(600):  # Processing runs at a fifth of the camera's rate.
        backlog.put(chunk(index, size, keyframe_every), index / 25)
        if index % 5 == 0 and (next_chunk := backlog.take(0)):
            assert index / 25 - next_chunk.stamp_s <= MAX_DELAY_S + keyframe_every / 25
            taken.append((round(25 * next_chunk.stamp_s), next_chunk.after_loss))
        assert (index + 1 - len(taken) - reading.dropped) * size <= MAX_WAITING_BYTES + size
    waiting = list(iter(lambda: backlog.take(0), None))
    assert len(taken) + len(waiting) + reading.dropped == 600
    for (before, _), (index, after_loss) in pairwise(taken):
        assert after_loss == (index != before + 1)
        assert not after_loss or index % keyframe_every == 0
