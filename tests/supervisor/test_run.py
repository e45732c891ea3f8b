"""`gaitstream run`, as a user runs it and as it gets killed."""

import json
import os
import shutil
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import psutil
import pytest

from gaitstream import processes
from gaitstream.bus.connection import BUS_ERRORS, connect, connect_if_any
from gaitstream.bus.outbox import emit
from gaitstream.bus.queue import Producer
from gaitstream.bus.server import open_broker, server_program, stored_bus
from gaitstream.bus.snapshot import snapshot
from gaitstream.errors import SetupError
from gaitstream.events import camera_event
from gaitstream.settings.load import load_settings
from gaitstream.supervisor.pipeline import run
from tests.support.command import ended, gaitstream, running
from tests.support.needs import free_port, program, wait_for
from tests.support.traffic import finals_in, sighting_of

NO_REDIS = {"PATH": "/nowhere"}


@pytest.fixture(autouse=True)
def _needs_redis():
    program("redis-server")


@pytest.fixture
def camera():
    """A live camera that is down, which is enough to keep `run` going."""
    return f"rtsp://admin:hunter2@127.0.0.1:{free_port()}/door"


def who(stdout):
    return sorted((data["input"], data["candidates"][0]["person"]) for data in ended(stdout))


def roles():
    with suppress(*BUS_ERRORS):
        if bus := connect_if_any(load_settings()):
            with bus:
                return [worker["role"] for worker in snapshot(bus)["workers"]]
    return []


@contextmanager
def serving(*arguments, **options):
    with running("run", *arguments, stderr=subprocess.PIPE, text=True, **options) as process:
        wait_for(lambda: {"ingest", "recognize", "deliver"} <= set(roles()))
        yield process


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def child(process, word):
    for each in psutil.Process(process.pid).children():
        with suppress(psutil.Error):
            if word in " ".join(each.cmdline()):
                return each
    return None


def gone(those):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(alive, those))


def test_files_with_no_redis_installed(enrolled, footage):
    walks = ("first", "missing.mp4", "second")
    result = gaitstream("run", "--json", *walks, cwd=footage, env=NO_REDIS, status=1)
    assert who(result.stdout) == [("first", "first"), ("second", "second")]
    [line] = result.stderr.splitlines()
    assert "missing.mp4" in line
    assert list((enrolled / "redis").iterdir()) == []
    history = gaitstream("history", "--json").stdout
    assert all(data["track"] in history for data in ended(result.stdout))


def test_a_private_server_in_a_state_folder_too_long_for_a_socket(footage, tmp_path, monkeypatch):
    home = tmp_path / ("a long name, with 100% ünusual characters " * 3)
    shutil.copytree(footage / "home", home)
    monkeypatch.setenv("GAITSTREAM_HOME", str(home))
    result = gaitstream("run", "--json", "--workers", 2, "first", cwd=footage)
    assert (who(result.stdout), result.stderr) == ([("first", "first")], "")
    assert connect_if_any(load_settings()) is None
    assert not any(b"GSMS" in file.read_bytes() for file in home.glob("redis/appendonlydir/*"))
    with stored_bus(load_settings()) as bus:
        assert len(finals_in(bus)) == 1
        assert (home / "redis/redis.sock").stat().st_mode & 0o777 == 0o600


def test_files_on_a_busy_shared_server_print_only_their_own_events(
    enrolled, footage, bus, redis_url
):
    command = ("run", "--json", "--redis", redis_url, "first", "second")
    with (
        Producer(bus, load_settings()) as other,
        running(*command, cwd=footage, stdout=subprocess.PIPE, text=True) as process,
    ):

        def keep_busy():
            other.send(sighting_of(os.urandom(8).hex()), wait=False)
            emit(bus, camera_event("elsewhere", "up"))
            return process.poll() is not None

        other.send(sighting_of("never ends", last=False), wait=False)
        wait_for(keep_busy, 120)
        printed = process.stdout.read()
    assert process.returncode == 0
    assert who(printed) == [("first", "first"), ("second", "second")]
    assert {json.loads(line)["data"]["camera"] for line in printed.splitlines()} == {"file"}
    assert any(final.camera == "door" for final in finals_in(bus))


def test_crashed_children_come_back_and_sigkill_leaves_nothing(enrolled, camera):
    with serving(camera) as process:
        assert not any("hunter2" in " ".join(each.cmdline()) for each in family(process))
        victims = [child(process, word) for word in ("recognize", "redis-server")]
        for victim in victims:
            victim.kill()
        wait_for(lambda: gone(victims) and roles())
        with connect(load_settings()) as bus, Producer(bus, load_settings()) as producer:
            producer.send(sighting_of("after the crashes"), wait=False)
            wait_for(lambda: finals_in(bus))
        everyone = family(process)
        process.kill()
        wait_for(lambda: gone(everyone))
        log = process.stderr.read()
    assert "The recognize worker was killed by signal 9" in log
    assert "hunter2" not in log
    assert "Traceback" not in log


def test_frozen_children_are_started_again(enrolled, camera, monkeypatch):
    stop, me = threading.Event(), SimpleNamespace(pid=os.getpid())
    others = family(me)
    with ThreadPoolExecutor(1) as threads:
        supervising = threads.submit(run, [camera], load_settings(), print, stop)
        try:
            wait_for(lambda: {"ingest", "recognize", "deliver"} <= set(roles()))
            deliver = child(me, "deliver")
            victims = [
                each for each in psutil.Process().children() if each not in (deliver, *others)
            ]
            assert len(victims) == 3  # Ingest, recognition and Redis.
            monkeypatch.setattr(processes, "FROZEN_S", 4.0)
            for victim in victims:
                victim.suspend()
            wait_for(lambda: gone(victims))
            monkeypatch.setattr(processes, "FROZEN_S", 60.0)
            wait_for(lambda: child(me, "recognize") and roles())
            with connect(load_settings()) as bus, Producer(bus, load_settings()) as producer:
                producer.send(sighting_of("after the frost"), wait=False)
                wait_for(lambda: finals_in(bus))
            assert not gone([deliver])
        finally:
            stop.set()
    assert supervising.result() == 0


def test_a_second_run_shares_the_server_and_takes_it_over(enrolled, footage, camera):
    with serving(camera, stdout=subprocess.PIPE) as first:
        assert "already reads the camera" in gaitstream("run", camera, status=2).stderr
        result = gaitstream("run", "--json", "first", cwd=footage)
        assert who(result.stdout) == [("first", "first")]
        with open_broker(load_settings(), live=True) as second:
            everyone = family(first)
            first.send_signal(signal.SIGINT)
            assert first.wait(60) == 0
            wait_for(lambda: gone(everyone))
            wait_for(lambda: second.tend() or connect_if_any(load_settings()))
            assert len(finals_in(second.bus)) == 1
        assert "first at" in first.stdout.read()
    assert connect_if_any(load_settings()) is None


def test_a_live_camera_needs_redis_or_consent_to_a_queue_in_memory(camera):
    refusal = gaitstream("run", camera, env=NO_REDIS, status=2).stderr.splitlines()[-1]
    assert "apt install redis-server" in refusal
    with serving("--redis", "memory", camera, env=NO_REDIS) as process:
        process.terminate()
        assert process.wait(60) == 0
        assert "The gallery is empty" in process.stderr.read()


def test_a_server_on_the_path_that_is_too_old_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    for name, version, chosen in [("redis", "6.0.16", False), ("valkey", "8.1.0", True)]:
        server = tmp_path / f"{name}-server"
        server.write_text(f"#!/bin/sh\necho Server v={version} sha=0\n")
        server.chmod(0o700)
        assert server_program() == (str(server) if chosen else None)


def test_a_private_server_with_damaged_data_is_explained(home):
    (home / "redis/appendonlydir").mkdir(parents=True)
    (home / "redis/appendonlydir/appendonly.aof.manifest").write_text("damaged\n")
    with pytest.raises(SetupError, match="did not start"), open_broker(load_settings(), live=True):
        pass
    assert "manifest" in (home / "redis/redis.log").read_text()


def test_files_with_an_empty_gallery_or_no_server_give_one_line(footage, home):
    [line] = gaitstream("run", footage / "first", status=2).stderr.splitlines()
    assert "gallery is empty" in line
    shutil.copytree(footage / "home", home, dirs_exist_ok=True)
    nowhere = f"redis://127.0.0.1:{free_port()}"
    [line] = gaitstream("run", "--redis", nowhere, footage / "first", status=2).stderr.splitlines()
    assert "Cannot reach Redis" in line


def test_a_child_that_cannot_start_stops_the_run(enrolled, camera):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = gaitstream("run", "--serve", "--port", taken.getsockname()[1], camera, status=2)
    assert "Cannot listen" in result.stderr
    assert connect_if_any(load_settings()) is None


def test_files_that_lose_their_ingest_worker_do_not_pass_for_complete(enrolled, footage):
    with running(
        "run", *["first"] * 200, cwd=footage, stderr=subprocess.PIPE, text=True
    ) as process:
        wait_for(lambda: child(process, "ingest")).kill()
        assert process.wait(120) == 1
        assert "some walks are missing" in process.stderr.read()
