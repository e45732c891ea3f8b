"""What goes wrong with Redis in the field, each on a real server."""

import logging
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import redis
from redis.crc import key_slot

from gaitstream.bus import aside
from gaitstream.bus.connection import BLOCK_MS, connect
from gaitstream.bus.keys import GROUP, Keys
from gaitstream.bus.models import publish_model, published_version
from gaitstream.bus.outage import Outage
from gaitstream.bus.queue import Producer
from gaitstream.settings.load import load_settings
from gaitstream.workers import recognize
from gaitstream.workers.health import check_health
from tests.support.command import gaitstream, running
from tests.support.needs import wait_for
from tests.support.redis_topologies import Link
from tests.support.site import Site
from tests.support.traffic import finals_in, model_of, sighting_of
from tests.support.worker_pool import WorkerPool


@pytest.fixture
def site(bus):
    return Site(bus)


@contextmanager
def in_thread(work):
    stop = threading.Event()
    with ThreadPoolExecutor() as threads:
        job = threads.submit(work, stop)
        try:
            yield job
        finally:
            stop.set()
        job.result()


def working(site):
    return in_thread(lambda stop: recognize.recognize(site.settings, site.bus, stop))


def ended_tracks(site):
    return sorted(final.track for final in finals_in(site.bus))


def test_workers_killed_in_mid_job_and_in_mid_reclaim_cost_nothing(site, redis_server, tmp_path):
    site.send("a")
    for reclaims in (0, 1):
        with Link(redis_server) as link:
            link.cut_after = b"GSMS"  # The worker gets the message, and can say no more.
            with WorkerPool(site.bus, [link.url], tmp_path / "log") as pool:
                wait_for(lambda: not link.whole.is_set())
                pool.processes[0].kill()
                link.sever()
        assert (site.queue["pending"], site.queue["reclaimed"]) == (1, reclaims)
        site.abandon()
    gaitstream("worker", "recognize", "--drain", "--redis", redis_server.url)
    assert site.event_ids == ["a-ended"]


def test_workers_end_the_track_of_a_dead_ingest_worker_by_themselves(bus):
    site = Site(bus, sweep_s=1)
    site.send("a", last=False)
    with working(site):
        assert wait_for(lambda: ended_tracks(site)) == ["a"]
    assert check_health(bus)["walks"]["swept"] == 1


def test_a_message_that_always_fails_is_set_aside_with_its_error(site, monkeypatch):
    judge, tries = recognize.judge, []

    def faulty(model, sightings):
        if any(sighting.track == "bad" for sighting in sightings):
            tries.append(len(sightings))
            raise ZeroDivisionError("a fault in the recogniser")
        return judge(model, sightings)

    for track in ("a", "bad", "c"):
        site.send(track)
    with monkeypatch.context() as patch:
        patch.setattr(recognize, "judge", faulty)
        site.work()
    assert tries == [3, 1, 1, 1]
    assert site.reasons == ["failed 3 times: ZeroDivisionError: a fault in the recogniser"]
    assert ended_tracks(site) == ["a", "c"]

    aside.replay(site.bus)
    site.work()
    assert ended_tracks(site) == ["a", "bad", "c"]


def test_a_message_that_is_sent_again_after_a_lost_reply_gives_one_event(site, redis_server):
    site.send("a")
    with Link(redis_server) as link:
        settings = load_settings(flags={"redis.url": link.url})
        with connect(settings) as far, Producer(far, settings) as producer:
            link.lose_next_reply = True
            producer.send(sighting_of("b"), wait=True)
    assert site.queue["backlog"] == 3
    site.work()
    assert site.event_ids == ["a-ended", "b-ended"]


def test_a_full_queue_counts_what_live_cameras_drop_and_makes_a_file_wait(bus):
    site = Site(bus, queue_size=10)
    early = [site.send(f"early-{n}", last=False) for n in range(12)]
    assert early == [True] * 10 + [False] * 2
    assert [site.send("early-0", 1), site.send("early-1", 1)] == [True, False]
    assert (site.queue["backlog"], site.queue["dropped"]) == (11, 3)

    with in_thread(lambda stop: site.producer.send(sighting_of("file"), True, stop)) as waiting:
        time.sleep(0.3)
        assert not waiting.done()
        site.work()
        assert waiting.result()
    site.work()
    assert ended_tracks(site) == ["early-0", "file"]
    assert (site.queue["produced"], site.queue["processed"], site.queue["dropped"]) == (15, 12, 3)


def test_a_server_at_its_memory_limit_refuses_new_work_and_finishes_the_old(site):
    for number in range(50):
        site.send(str(number))
    site.redis.config_set("maxmemory", 1)
    with pytest.raises(redis.OutOfMemoryError):
        site.send("refused")
    assert "at its maxmemory" in check_health(site.bus)["problems"][-1]
    site.work()
    assert len(ended_tracks(site)) == 50


def test_eviction_is_reported_if_it_can_reach_the_queue_and_harmless_if_not(site):
    site.send("a", last=False)
    site.work()
    assert {site.redis.ttl(key) for key in site.redis.scan_iter()} == {-1}
    site.redis.config_set("maxmemory", "1gb", "maxmemory-policy", "volatile-lru")
    assert "Redis" not in str(check_health(site.bus)["problems"])
    site.redis.config_set("maxmemory-policy", "allkeys-lru")
    assert "noeviction" in str(check_health(site.bus)["problems"])


def test_a_restart_with_its_data_loses_and_repeats_nothing(site, redis_server, caplog):
    caplog.set_level(logging.INFO)
    site.send("before")
    with working(site):
        wait_for(lambda: ended_tracks(site))
        redis_server.kill()
        wait_for(lambda: "waiting for Redis" in caplog.text)
        time.sleep(1)
        redis_server.start()
        site.send("before")
        site.send("after")
        wait_for(lambda: "has Redis again" in caplog.text and not site.queue["backlog"])
    assert ended_tracks(site) == ["after", "before"]
    assert len(caplog.records) == 2


def test_after_an_empty_restart_the_model_returns_and_early_work_is_done(bus, redis_server):
    site = Site(bus)
    site.redis.flushall()
    with running("worker", "deliver", "--redis", redis_server.url) as deliver, working(site):
        version = wait_for(lambda: published_version(bus))
        deliver.send_signal(signal.SIGSTOP)
        redis_server.restart(empty=True)
        site.send("before the group and the model")
        deliver.send_signal(signal.SIGCONT)
        [final] = wait_for(lambda: finals_in(bus))
        assert final.model == version
    assert deliver.returncode == 0


def test_retries_back_off():
    class Clock:
        def wait(self, seconds):
            pauses.append(seconds)

    pauses, outage = [], Outage("A worker", Clock())
    for works in [False] * 7 + [True, False]:
        with outage:
            if not works:
                raise redis.ConnectionError
    assert pauses == [0.1, 0.2, 0.4, 0.8, 1.6, 2.0, 2.0, 0.1]


def test_idling_is_no_error_and_a_frozen_server_is_noticed(site, redis_server, caplog):
    with working(site):
        time.sleep(3 * BLOCK_MS / 1000 + 0.5)
        assert not caplog.records
        redis_server.freeze()
        wait_for(lambda: "waiting for Redis: Timeout" in caplog.text)
        redis_server.thaw()
        site.send("a")
        assert wait_for(lambda: ended_tracks(site)) == ["a"]


def test_reclaiming_goes_on_past_pending_entries_that_were_deleted(site):
    for number in range(40):
        site.send(f"{number:02}")
    held = [message.id for _ in range(3) for message in site.take("dead")]
    site.abandon()
    site.redis.xdel(site.keys.cycles, *held[:38])
    with working(site):
        wait_for(lambda: len(ended_tracks(site)) == 2)
    assert ended_tracks(site) == ["38", "39"]
    assert (site.queue["pending"], site.queue["dropped"]) == (0, 38)


def test_a_hundred_restarts_leave_few_consumers_and_lose_nothing_pending(site):
    longest = 0
    for number in range(100):
        site.work()  # A new worker finishes what the last one left, then dies with a message.
        site.send(str(number))
        assert len(site.take(f"worker-{number}")) == 1
        site.consumer().tidy()
        site.abandon()
        longest = max(longest, len(site.redis.xinfo_consumers(site.keys.cycles, GROUP)))
    site.work()
    assert longest == 1
    assert len(ended_tracks(site)) == 100


def test_the_backlog_is_exact_with_no_workers_and_after_a_trim(site):
    def backlog():
        assert check_health(site.bus)["queue"]["backlog"] == site.redis.xlen(site.keys.cycles)
        return site.redis.xlen(site.keys.cycles)

    for number in range(30):
        site.send(str(number))
    assert backlog() == 30
    site.settle(site.take()[:6])
    assert backlog() == 24
    site.redis.xtrim(site.keys.cycles, 5, approximate=False)
    assert backlog() == 5
    site.worker().step()
    assert backlog() == 0


@pytest.mark.parametrize("prefix", ["gaitstream", "site:north-2"])
def test_keys_that_are_used_together_share_a_slot(prefix):
    keys = Keys(prefix)
    assert len({key_slot(key.encode()) for key in (*keys.for_scripts(), keys.named("x"))}) == 1


def test_models_change_under_load_with_no_walk_lost_and_no_step_back(site):
    with working(site), working(site):
        for number in range(120):
            site.send(f"{number:03}")
            if number % 10 == 0:
                publish_model(site.bus, model_of(generation=number + 2))
        wait_for(lambda: not site.queue["backlog"])
    assert ended_tracks(site) == [f"{number:03}" for number in range(120)]
    generations = [int(final.model.split("-")[1]) for final in finals_in(site.bus)]
    assert generations == sorted(generations)
    assert generations[-1] == 112


def test_sigterm_finishes_the_batch_and_leaves_nothing_pending(site, redis_url):
    for number in range(400):
        site.send(str(number))
    with running("worker", "recognize", "--redis", redis_url) as worker:
        wait_for(lambda: site.redis.xlen(site.keys.events))
    assert worker.returncode == 0
    assert site.queue["pending"] == 0
    assert site.queue["processed"] == len(ended_tracks(site))
    assert check_health(site.bus)["workers"] == []
