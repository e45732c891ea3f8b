"""The ingest worker, on a real Redis and a real RTSP server."""

import json
import subprocess
import threading
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise

import cv2
import numpy as np
import psutil
import pytest

from gaitstream.bus.messages import decode_sighting
from gaitstream.bus.preview import watch
from gaitstream.bus.queue import Producer
from gaitstream.events import parse_event
from gaitstream.extraction.tally import Tally
from gaitstream.gait.miss import EXPLANATIONS
from gaitstream.settings.root import Settings
from gaitstream.synthetic.scene import Passage
from gaitstream.video.source import sources_from
from gaitstream.workers.health import check_health
from gaitstream.workers.ingest.courier import Courier
from gaitstream.workers.ingest.quality import Quality
from gaitstream.workers.ingest.worker import ingest
from gaitstream.workers.metrics import exposition
from tests.support.command import running
from tests.support.needs import free_port, wait_for
from tests.support.passages import missed
from tests.support.rtsp import USER, RtspServer
from tests.support.traffic import events_in, folder_of
from tests.video import servers
from tests.video.clips import KNOWN, SCENE, extracted, finals, names, pictures, write

LAP = replace(SCENE, passages=(Passage(KNOWN, start_s=3.5),), seconds=9)


@pytest.fixture
def lap(tmp_path):
    return write(tmp_path / "lap.mp4", pictures(LAP), options={"bf": "0"})


@contextmanager
def ingesting(bus, **urls):
    settings = Settings(cameras={name: {"source": url} for name, url in urls.items()})
    stop = threading.Event()
    thread = threading.Thread(target=ingest, args=(sources_from([], settings), settings, bus, stop))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def queued(bus):
    return [decode_sighting(fields[b"sighting"]) for _, fields in bus.redis.xrange(bus.keys.cycles)]


def statuses(bus, camera):
    events = [parse_event(fields[b"event"]).data for _, fields in bus.redis.xrange(bus.keys.events)]
    return [event for event in events if event.camera == camera and hasattr(event, "status")]


def states(bus, camera):
    return [event.status for event in statuses(bus, camera)]


def test_cameras_go_down_and_come_back_while_others_go_on(bus, rtsp_server, lap):
    door = rtsp_server.publish(lap, "door", speed=3).url
    with servers.serving(servers.mute) as mute:
        urls = {"door": door, "late": rtsp_server.url("late"), "mute": f"rtsp://{mute.host}/"}
        with ingesting(bus, **urls):
            wait_for(lambda: finals(queued(bus)) and states(bus, "late") and states(bus, "mute"))
            rtsp_server.publish(lap, "late", speed=3)
            wait_for(lambda: states(bus, "late") == ["down", "up"])
            rtsp_server.kill()
            wait_for(lambda: states(bus, "door") == ["up", "down"])
            wait_for(lambda: states(bus, "late") == ["down", "up", "down"])
            sightings = queued(bus)
            assert {s.track for s in sightings} == {s.track for s in finals(sightings)}
            rtsp_server.start()
            wait_for(lambda: states(bus, "door") == ["up", "down", "up"])
            wait_for(lambda: "known" in names(queued(bus)[len(sightings) :]))
    assert [e.reason for e in statuses(bus, "mute")] == ["it does not answer with video"]
    assert not bus.redis.hkeys(bus.keys.health)


def test_retries_back_off_and_are_announced_once(bus, caplog):
    with (
        servers.serving(servers.hanging_up) as server,
        ingesting(bus, door=f"rtsp://{server.host}"),
    ):
        wait_for(lambda: len(server.calls_s) >= 4)
    pauses_s = [later - earlier for earlier, later in pairwise(server.calls_s)]
    assert sum(pauses_s) > 0.5 + 1 + 1
    assert states(bus, "door") == ["down"]
    assert caplog.text.count("Camera door") == 1


def test_a_camera_whose_walkers_are_cut_off_is_poor(tmp_path, bus, rtsp_server):
    scene = replace(SCENE, passages=(Passage(KNOWN, start_s=0, height=0.9, floor=1.15),), seconds=4)
    path = write(tmp_path / "low.mp4", list(scene.frames()), options={"bf": "0"})
    with ingesting(bus, door=rtsp_server.publish(path, speed=6).url):
        wait_for(lambda: "poor" in states(bus, "door"))
    assert statuses(bus, "door")[1].reason == EXPLANATIONS["feet_cut_off"]
    misses = [event.data for event in events_in(bus) if event.type == "gaitstream.walk.missed"]
    assert {(miss.camera, miss.input, miss.recording) for miss in misses} == {("door", None, None)}


def test_a_walk_during_a_redis_outage_arrives_afterwards(
    bus, redis_server, rtsp_server, lap, caplog
):
    with ingesting(bus, door=rtsp_server.publish(lap, speed=3).url):
        wait_for(lambda: states(bus, "door"))
        redis_server.kill()
        wait_for(lambda: "Ingest is waiting for Redis" in caplog.text)
        back = datetime.now(UTC)
        redis_server.start(empty=True)
        wait_for(lambda: finals(queued(bus)))
    assert queued(bus)[0].started_at < back


def test_the_outage_buffer_keeps_the_newest_walks_and_counts_the_rest(
    bus, redis_server, lap, monkeypatch
):
    monkeypatch.setattr("gaitstream.workers.ingest.courier.MAX_HELD", 5)
    walk = extracted(lap).sightings
    redis_server.kill()
    with Producer(bus, Settings()) as producer, Courier(bus, producer) as courier:
        for track in range(8):
            for sighting in walk:
                courier.post(replace(sighting, track=str(track)))
        redis_server.start()
        wait_for(lambda: len(queued(bus)) == 5)
    assert [(s.track, s.last) for s in queued(bus)] == [(str(n), True) for n in range(3, 8)]
    assert bus.redis.hget(bus.keys.counts, "dropped") == b"3"


def test_a_file_waits_out_a_redis_outage_and_drops_nothing(bus, redis_server, lap, caplog):
    settings, statuses = Settings(), []
    sources = sources_from([str(lap), str(lap.with_name("missing.mp4"))], settings)
    redis_server.kill()
    work = lambda: statuses.append(ingest(sources, settings, bus, threading.Event()))  # noqa: E731
    thread = threading.Thread(target=work)
    thread.start()
    wait_for(lambda: "waiting for Redis" in caplog.text)
    redis_server.start()
    thread.join()
    assert statuses == [1]
    assert [s.sequence for s in queued(bus)] == [s.sequence for s in extracted(lap).sightings]


def test_pictures_flow_only_while_watched_and_are_never_stored(bus, rtsp_server, lap):
    def published():
        return bus.redis.info("commandstats").get("cmdstat_publish", {}).get("calls", 0)

    with ingesting(bus, door=rtsp_server.publish(lap, speed=2).url):
        wait_for(lambda: queued(bus))
        assert published() == 0
        with closing(watch(bus, "door")) as previews:
            shown = lambda p: p and {t for t, _ in p.tracks} & {s.track for s in queued(bus)} and p  # noqa: E731
            preview = wait_for(lambda: shown(next(previews)))
            assert not any(b"JFIF" in bus.redis.dump(key) for key in bus.redis.keys("*"))
    picture = cv2.imdecode(np.frombuffer(preview.jpeg, np.uint8), cv2.IMREAD_COLOR)
    assert picture.shape[1::-1] == (preview.width, preview.height) == SCENE.size
    assert np.abs(np.median(picture - SCENE.background.astype(int), axis=(0, 1))).max() < 4


def test_a_password_appears_in_no_log_event_file_or_command_line(
    tmp_path, home, bus, redis_url, lap
):
    password = "s3cr@t#5%/x"
    env = {"GAITSTREAM_REDIS_URL": redis_url, "GAITSTREAM_LOG_LEVEL": "debug"}
    with RtspServer(tmp_path, password) as server:
        server.publish(lap, speed=3)
        good = server.url(login=f"{USER}:{password}")
        down = f"http://admin:{password}:@127.0.0.1:{free_port()}/video?pwd=s3cr"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with running("run", "--json", "--workers", 1, good, down, env=env, **pipes) as process:
            wait_for(
                lambda: (
                    b"walk.ended"
                    in b"".join(f[b"event"] for _, f in bus.redis.xrange(bus.keys.events))
                )
            )
            children = psutil.Process(process.pid).children(recursive=True)
            seen = [" ".join(child.cmdline()).encode() for child in children]
            seen += [repr(bus.redis.xrange(bus.keys.events)).encode()]
            seen += [repr(bus.redis.hgetall(bus.keys.health)).encode()]
            process.terminate()
            seen.append(process.stdout.read())
    seen += [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    assert children
    assert b"connection refused" in b"".join(seen)
    assert b"s3cr" not in b"".join(seen)


def test_worker_ingest_reads_the_configs_cameras_and_reports_their_health(
    tmp_path, redis_url, bus, rtsp_server, lap
):
    cameras = {name: {"source": rtsp_server.publish(lap, name, speed=2).url} for name in "abc"}
    (tmp_path / "site.yaml").write_text(
        json.dumps({"cameras": cameras, "redis": {"url": redis_url}})
    )
    with running("worker", "ingest", "--config", tmp_path / "site.yaml") as process:
        wait_for(lambda: {sighting.camera for sighting in queued(bus)} == set("abc"))
        wait_for(lambda: repr(bus.redis.hvals(bus.keys.health)).count("up") >= 3)
        process.terminate()
        assert process.wait() == 0
    assert {s.track for s in queued(bus)} == {s.track for s in finals(queued(bus))}


@pytest.mark.parametrize(
    ("each_second", "complaint"),
    [
        ({"frames": 25, "used": 1}, None),
        ({"frames": 25, "used": 25, "dropped": 1, "damaged": 1}, None),
        ({"frames": 25, "used": 15, "dropped": 10}, "cannot keep up"),
        ({"frames": 25, "used": 15, "damaged": 10}, "arrive damaged"),
        ({"frames": 25}, "cannot be decoded"),
        ({"frames": 2, "used": 2}, "under 5 frames a second"),
    ],
)
def test_a_poor_feed_is_told_from_a_good_one(each_second, complaint):
    tally, each_second = Tally(), Counter(each_second)
    quality = Quality(tally)
    for second in range(40):
        tally.frames += each_second["used"]
        for count in ("frames", "dropped", "damaged"):
            setattr(tally.reading, count, second * each_second[count])
        found = quality.complaint(second)
    assert found is None if complaint is None else complaint in found
    assert quality.fps == each_second["frames"]


def test_a_good_walk_clears_a_complaint_about_placement():
    tally = Tally(misses=Counter(too_small=2, with_others=9))
    quality = Quality(tally)
    assert quality.complaint(0) is None
    tally.misses["too_small"] = 5
    assert "too small" in quality.complaint(1)
    tally.cycles += 1
    assert quality.complaint(2) is quality.complaint(3) is None


def test_a_camera_that_sends_no_keyframe_is_told_so_within_seconds():
    tally = Tally()
    quality, tally.reading.awaits_keyframe = Quality(tally), True
    assert quality.complaint(0) is None
    tally.reading.frames = 175
    assert "keyframe (I-frame) interval" in quality.complaint(7)


def test_a_miss_outlasts_a_redis_outage_and_is_sent_and_counted_once(bus, redis_server):
    event, later = missed(), missed(reason="too_brief")
    redis_server.kill()
    with Producer(bus, Settings()) as producer, Courier(bus, producer) as courier:
        courier.post(event)
        redis_server.start()
        wait_for(lambda: events_in(bus))
        courier.post(event)
        courier.post(later)
    assert events_in(bus) == [event, later]
    assert (
        'gaitstream_walks_missed_total{reason="too_small"} 1.0'
        in exposition(check_health(bus)).decode()
    )


def test_progress_is_the_share_of_all_files(bus, settings, tmp_path):
    for person in range(3):
        folder_of(tmp_path / str(person), person)
    sources = sources_from([str(tmp_path / str(person)) for person in range(3)], settings)
    shares = []
    ingest(sources, settings, bus, threading.Event(), shares.append)
    assert shares == sorted(shares)
    assert {round(3 * share, 6) for share in shares} >= {1, 2, 3}
    assert shares[-1] == 1
