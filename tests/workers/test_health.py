"""`gaitstream status`, the metrics and `gaitstream replay`."""

import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from gaitstream.cli.status_text import status_lines
from gaitstream.workers.health import check_health, only_local
from gaitstream.workers.metrics import exposition
from tests.support import traffic
from tests.support.command import gaitstream
from tests.support.site import Site
from tests.support.traffic import sighting_of, walk_of

CAMERA = 'hall "2"\\east'
UP = {"status": "up", "fps": 24.96, "last_walk_at": "2027-01-01T12:00:00+00:00"}


@pytest.fixture
def site(bus):
    site = Site(bus)
    site.producer.send(sighting_of("known", walk=walk_of(0, take=0)), wait=False)
    site.producer.send(sighting_of("stranger", walk=walk_of(50)), wait=False)
    site.work()
    traffic.beat(bus, "camera", CAMERA, UP)
    return site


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
    assert check_health(site.bus)["problems"] == [
        "No recognition worker is running.",
        f"Camera {CAMERA} is silent: its ingest worker has stopped.",
    ]
    age(site, 3600)
    traffic.leave(site.bus, "camera", CAMERA)
    site.work()
    assert check_health(site.bus)["healthy"]
    assert site.redis.hlen(site.keys.health) == 1


def test_a_container_is_judged_by_its_own_worker_alone(site):
    traffic.beat(site.bus, "camera", "gate", {"status": "down", "reason": "refused"})
    traffic.beat(site.bus, "worker", "ingest@elsewhere:1-0000", {"role": "ingest"})
    state = check_health(site.bus)
    assert state["problems"] == ["Camera gate is down: refused."]
    assert only_local(state, "recognize")["healthy"]
    assert not only_local(state, "ingest")["healthy"]


def test_metrics_parse_and_agree_with_the_check_health(site):
    site.send("waiting")
    families = text_string_to_metric_families(exposition(check_health(site.bus)).decode())
    samples = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert samples["gaitstream_backlog_messages",] == 1
    assert samples["gaitstream_walks_ended_total",] == 2
    assert samples["gaitstream_camera_fps", CAMERA] == 24.96
    assert samples["gaitstream_workers", "deliver"] == 0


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
    assert json.loads(gaitstream("status", "--json", env=env).stdout)["healthy"]


def test_status_imports_nothing_heavy(bus, redis_url):
    result = gaitstream(
        "status", "--redis", redis_url, env={"PYTHONPROFILEIMPORTTIME": "1"}, status=1
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "redis" in imported
    assert not imported & {"numpy", "cv2", "av", "sklearn", "scipy", "prometheus_client"}
