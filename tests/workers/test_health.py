"""`gaitstream status`, the metrics and `gaitstream replay`."""

import json
import resource
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families

from gaitstream.bus import preview
from gaitstream.bus.connection import BUS_ERRORS, connect
from gaitstream.bus.outbox import emit
from gaitstream.bus.subscriber import OLDEST, Subscription
from gaitstream.cli.status_text import status_lines
from gaitstream.settings.load import load_settings
from gaitstream.workers.health import check_health, only_local
from gaitstream.workers.metrics import exposition
from tests.support import traffic
from tests.support.command import gaitstream
from tests.support.needs import wait_for
from tests.support.sinks import walk
from tests.support.site import Site
from tests.support.traffic import sighting_of, walk_of

CAMERA = 'hall "2"\\east'
UP = {"status": "up", "fps": 24.96, "last_walk_at": "2027-01-01T12:00:00+00:00"}
DELIVERING = {"role": "deliver", "sinks": ["history", "webhook:log"], "cameras": []}


@pytest.fixture
def site(bus):
    site = Site(bus)
    site.producer.send(sighting_of("known", walk=walk_of(0, take=0)), wait=False)
    site.producer.send(sighting_of("stranger", walk=walk_of(50)), wait=False)
    site.work()
    traffic.beat(bus, "camera", CAMERA, UP)
    deliver(bus)
    return site


def deliver(bus, **facts):
    traffic.beat(bus, "worker", "deliver@here", DELIVERING | facts)


def faults(bus):
    """Return each problem's first sentence, having checked that a next step follows it."""
    parts = [problem.partition(". ") for problem in check_health(bus)["problems"]]
    assert all(step for _, _, step in parts), parts
    return [fault for fault, _, _ in parts]


def samples(bus):
    families = text_string_to_metric_families(exposition(check_health(bus)).decode())
    return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}


def age(site, seconds):
    for name, beat in site.redis.hgetall(site.keys.health).items():
        at_ms, _, facts = beat.partition(b" ")
        site.redis.hset(site.keys.health, name, b"%d %s" % (int(at_ms) - seconds * 1000, facts))


def test_a_healthy_site(site):
    state = check_health(site.bus)
    assert (state["healthy"], state["walks"]["unknown_share"]) == (True, 0.5)
    text = "\n".join(status_lines(state))
    for fact in (CAMERA, "25.0", "2027-01-0", "3 enrolled", "50% unknown", "recognize@", "Healthy"):
        assert fact in text


def test_silence_is_a_problem_and_a_clean_stop_is_not(site):
    age(site, 20)
    assert faults(site.bus) == [
        "No recognition worker is running",
        "No delivery worker is running, so no history is kept and no sink is fed",
        f"Camera {CAMERA} is silent: its ingest worker has stopped",
    ]
    age(site, 3600)
    traffic.leave(site.bus, "camera", CAMERA)
    site.work()
    deliver(site.bus)
    assert check_health(site.bus)["healthy"]
    assert site.redis.hlen(site.keys.health) == 2


def test_a_camera_that_should_run_and_does_not_is_a_problem(site):
    deliver(site.bus, cameras=[CAMERA, "gate"])
    assert faults(site.bus) == ["Camera gate is silent: its ingest worker has stopped"]
    assert samples(site.bus)["gaitstream_camera_up", "gate"] == 0


def test_each_subscribers_lag_shows_and_a_sinks_is_a_problem(any_bus):
    bus, began_ms = any_bus, round(time.time() * 1000) - 40_000
    assert check_health(bus)["subscribers"] == []
    Site(bus).work()
    for number in range(18):
        bus.redis.xadd(bus.keys.events, {"event": walk().model_dump_json()}, began_ms + number)
    Subscription(bus, "history")
    Subscription(bus, "client:nightly", OLDEST)
    held = Subscription(bus, "webhook:log", OLDEST).read(count=1)
    deliver(bus)
    [fault] = faults(bus)
    assert fault.startswith("webhook:log is 18 events behind, and the oldest has waited ")
    lags = samples(bus)
    assert lags["gaitstream_subscriber_lag_seconds", "client:nightly"] >= 39
    assert lags["gaitstream_subscriber_lag_events", "history"] == 0
    bus.redis.xack(bus.keys.events, "webhook:log", held[0].position)
    rows = [line.split()[:2] for line in "\n".join(status_lines(check_health(bus))).splitlines()]
    assert ["webhook:log", "17"] in rows
    assert ["client:nightly", "18"] in rows


def test_a_long_lag_is_counted_in_full(bus):
    Subscription(bus, "mqtt")
    for _ in range(1200):
        emit(bus, walk())
    assert check_health(bus)["subscribers"][0]["behind"] == 1200


def test_refused_live_pictures_are_reported(site, redis_url):
    site.redis.execute_command("ACL SETUSER plain on >secret ~* +@all resetchannels")
    with connect(
        load_settings(flags={"redis.url": redis_url.replace("//", "//plain:secret@")})
    ) as bus:
        for attempt in (
            lambda: list(preview.watch(bus, "door")),
            lambda: preview.publish(bus, "door", preview.Preview(b"", 1, 1, [])),
        ):
            site.redis.delete(site.keys.named("preview-refused"))
            assert faults(bus) == []
            with pytest.raises(BUS_ERRORS):
                attempt()
            assert faults(bus) == ["Redis refuses to carry live pictures"]
        channels = check_health(bus)["problems"][0].split()[-4]
        site.redis.execute_command("ACL SETUSER plain", channels)
        preview.publish(bus, "door", preview.Preview(b"", 1, 1, []))


def test_a_server_with_a_full_disk_is_named_as_the_cause(site, redis_server):
    redis_server.kill()
    redis_server.start(restore_signals=False)  # Past the limit it then gets errors, and lives.
    resource.prlimit(redis_server.process.pid, resource.RLIMIT_FSIZE, (1, 1))
    deliver(site.bus)
    wait_for(
        lambda: faults(site.bus)[:1] == ["Redis cannot write to its disk, so it refuses all work"]
    )


def test_a_container_is_judged_by_its_own_worker_alone(site):
    traffic.beat(site.bus, "camera", "gate", {"status": "down", "reason": "refused"})
    traffic.beat(site.bus, "worker", "ingest@elsewhere:1-0000", {"role": "ingest"})
    state = check_health(site.bus)
    assert faults(site.bus) == ["Camera gate is down: refused"]
    assert only_local(state, "recognize")["healthy"]
    assert not only_local(state, "ingest")["healthy"]


def test_metrics_parse_and_agree_with_the_check_health(site):
    site.send("waiting")
    found = samples(site.bus)
    assert found["gaitstream_backlog_messages",] == 1
    assert found["gaitstream_walks_ended_total",] == 2
    assert found["gaitstream_camera_fps", CAMERA] == 24.96
    assert found["gaitstream_workers", "ingest"] == 0


def test_the_exit_status_follows_a_message_that_is_set_aside_and_dealt_with(site, redis_url):
    env = {"GAITSTREAM_REDIS_URL": redis_url}
    site.send_bytes("bad", b"?")
    site.work()
    assert "malformed: does not start with GSMS" in gaitstream("status", env=env, status=1).stdout
    assert gaitstream("replay", env=env).stdout == "Queued again: 1.\n"
    site.work()
    assert gaitstream("replay", "--discard", env=env).stdout == "Discarded: 1.\n"
    traffic.leave(site.bus, "camera", CAMERA)
    site.work()
    deliver(site.bus)
    assert json.loads(gaitstream("status", "--json", env=env).stdout)["healthy"]


def test_status_imports_nothing_heavy(bus, redis_url):
    result = gaitstream(
        "status", "--redis", redis_url, env={"PYTHONPROFILEIMPORTTIME": "1"}, status=1
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "redis" in imported
    assert not imported & {"numpy", "cv2", "av", "sklearn", "scipy", "prometheus_client"}
