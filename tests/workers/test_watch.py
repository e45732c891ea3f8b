"""What a running delivery worker notices, and lives through."""

import resource
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

from gaitstream.bus.outbox import emit
from gaitstream.events import camera_event
from gaitstream.gallery import history
from gaitstream.workers import watch
from gaitstream.workers.health import check_health
from tests.support import traffic
from tests.support.command import running
from tests.support.needs import wait_for
from tests.support.sinks import SECRET, walk


def problems(bus):
    return " ".join(check_health(bus)["problems"])


def statuses(bus):
    return [event.data.status for event in traffic.events_in(bus)]


def test_a_dead_ingest_workers_camera_is_announced_and_so_is_its_return(bus, monkeypatch):
    monkeypatch.setattr(watch, "DISAGREEMENT_S", 0)
    cameras = watch.CameraWatch(bus)
    traffic.beat(bus, "camera", "door", {"status": "up"})
    emit(bus, camera_event("door", "up"))
    cameras.look()
    bus.redis.hset(bus.keys.health, "camera:door", '1 {"status": "up"}')
    cameras.look()
    cameras.look()
    assert statuses(bus) == ["up", "down"]
    traffic.beat(bus, "camera", "door", {"status": "up"})
    cameras.look()
    cameras.look()
    assert statuses(bus) == ["up", "down", "up"]


def test_an_ingest_worker_has_time_to_speak_for_itself(bus, monkeypatch):
    monkeypatch.setattr(watch, "DISAGREEMENT_S", 600)
    bus.redis.hset(bus.keys.health, "camera:door", '1 {"status": "up"}')
    watch.CameraWatch(bus).look()
    assert statuses(bus) == []


def test_a_locked_gallery_a_full_disk_and_a_wrong_filter(
    delivering, bus, gallery, receiver, monkeypatch
):
    monkeypatch.setattr(watch, "LOCKED_S", 0)
    monkeypatch.setattr(watch, "DISAGREEMENT_S", 0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5 * 10**6))
    webhooks = {"log": {"url": receiver.url, "secret": SECRET, "cameras": ["door", "dor"]}}
    with delivering(webhooks=webhooks, cameras={"door": {"source": "rtsp://127.0.0.1/door"}}):
        wait_for(lambda: "nearly full, with 5 MB left" in problems(bus))
        assert "lists dor, and there is no such camera" in problems(bus)
        assert "Camera door is silent" in problems(bus)
        with closing(sqlite3.connect(gallery.path)) as other:
            other.execute("BEGIN IMMEDIATE")
            emit(bus, walk(None))
            wait_for(lambda: receiver.events and "The gallery is locked" in problems(bus))
        wait_for(lambda: history.page(gallery).events and "locked" not in problems(bus))


def test_a_worker_that_cannot_write_goes_on_and_then_catches_up(
    bus, redis_url, gallery, mosquitto, tmp_path
):
    config = tmp_path / "site.yaml"
    config.write_text(f"mqtt: {{host: 127.0.0.1, port: {mosquitto.port}}}")
    with running("worker", "deliver", "--redis", redis_url, "--config", config) as worker:
        wait_for(lambda: mosquitto.retained() and bus.redis.exists(bus.keys.model))
        resource.prlimit(worker.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        emit(bus, walk(None))
        wait_for(lambda: "history: Cannot write in the state folder" in problems(bus))
        wait_for(lambda: "gaitstream/cameras/door/person" in mosquitto.retained())
        resource.prlimit(worker.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        config.write_text("mqtt: {hots: 127.0.0.1}")
        wait_for(lambda: history.page(gallery).events)
        wait_for(lambda: "changed config file is not in use" in problems(bus))
    assert worker.returncode == 0
