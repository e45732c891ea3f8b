import asyncio
import json
import os
import signal
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest

from gaitstream.bus.outbox import emit
from gaitstream.client import AsyncSubscriber, GaitstreamError, Subscriber
from gaitstream.settings.root import Settings
from tests.support.command import gaitstream
from tests.support.needs import free_port, program, wait_for
from tests.support.sinks import walk

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def _server(redis_url, monkeypatch):
    monkeypatch.setenv("GAITSTREAM_REDIS_URL", redis_url)


def send(bus, *people):
    for person in people:
        emit(bus, walk(person))


def take(events, count):
    return [event.data.person for event in islice(events, count)]


def test_a_subscriber_starts_from_now_unless_asked(bus):
    send(bus, "old")
    with Subscriber() as new, Subscriber(from_start=True) as everything:
        send(bus, "a", "b")
        assert take(new, 2) == ["a", "b"]
        assert take(everything, 3) == ["old", "a", "b"]


def test_a_name_resumes_and_gets_a_failed_event_again(bus):
    with Subscriber("log") as events:
        send(bus, "a", "b", "c")
        assert take(events, 1) == ["a"]
    send(bus, "d")
    with pytest.raises(KeyError, match="b"), Subscriber("log") as events:
        raise KeyError(*take(events, 1))
    with Subscriber("log", idle_s=0) as events:
        assert take(events, 9) == ["b", "c", "d"]


@pytest.mark.parametrize("name", [None, "log"])
def test_a_subscriber_outlives_an_emptied_redis_and_a_foreign_entry(bus, redis_server, name):
    with Subscriber(name) as events:
        redis_server.restart(empty=True)
        bus.redis.xadd(bus.keys.events, {"event": '{"type": "from a later release"}'})
        send(bus, "a")
        assert take(events, 1) == ["a"]


def test_async_resumes_and_loses_nothing_to_a_cancellation(bus):
    async def follow():
        async with AsyncSubscriber("log") as events:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(events), 0.1)
            send(bus, "a", "b", "c")
            first = await anext(events)
        async with AsyncSubscriber("log", idle_s=0) as events:
            return [first, *[event async for event in events]]

    assert [event.data.person for event in asyncio.run(follow())] == ["a", "b", "c"]


def test_an_unreachable_server_is_named_without_its_password():
    with pytest.raises(GaitstreamError, match="Cannot reach Redis") as raised:
        Subscriber(redis_url=f"redis://:hunter2@127.0.0.1:{free_port()}")
    assert "hunter2" not in str(raised.value)


def test_the_client_loads_no_heavy_library():
    code = "import sys, gaitstream.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"cv2", "av", "sklearn", "numpy", "scipy"} & set(loaded)


def test_the_events_command(bus):
    send(bus, "[bold]a", None)
    first = gaitstream("events", "--name", "cli", "--from-start", "--count", 1).stdout
    assert "door: [bold]a, score 0.90" in first
    rest = gaitstream("events", "--name", "cli", "--idle", 0, "--json").stdout
    assert json.loads(rest)["data"]["reason"] == "no_match"


@pytest.mark.parametrize("example", ["door_log.py", "follow.sh"])
def test_examples(bus, redis_url, example):
    program("redis-cli")
    path = EXAMPLES / example
    command = [sys.executable, path] if path.suffix == ".py" else [path, "-u", redis_url]
    send(bus, "old")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            wait_for(lambda: bus.redis.info()["blocked_clients"])
            send(bus, "O'Neil", None)
            lines = [process.stdout.readline() for _ in range(2)]
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    if path.suffix == ".py":
        assert [line.split()[2:] for line in lines] == [["door", "O'Neil"], ["door", "unknown"]]
    else:
        assert [json.loads(line)["data"]["person"] for line in lines] == ["O'Neil", None]


def test_redis_url_comes_before_the_settings(redis_url, bus):
    elsewhere = Settings.model_validate({"redis": {"url": f"redis://127.0.0.1:{free_port()}"}})
    with Subscriber(redis_url=redis_url, settings=elsewhere, idle_s=5) as events:
        emit(bus, sent := walk("Ann"))
        assert next(events) == sent
