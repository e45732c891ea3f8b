"""Exactly one final event for each walk, on both brokers."""

import pytest

from gaitstream.bus import aside
from gaitstream.bus.keys import GROUP
from gaitstream.bus.messages import MAX_MESSAGE_BYTES, decode_sighting, encode_sighting
from gaitstream.bus.outbox import emit, expire_events
from gaitstream.bus.queue import Producer
from gaitstream.bus.snapshot import snapshot
from gaitstream.errors import InputError
from gaitstream.events import camera_event
from gaitstream.settings.load import load_settings
from tests.support.needs import wait_for
from tests.support.site import HOUR_MS, Site
from tests.support.traffic import finals_in, sighting_of


@pytest.fixture
def site(any_bus):
    return Site(any_bus)


def test_a_track_is_identified_once_and_ended_once_and_leaves_no_state(site):
    for sequence in range(4):
        site.send("a", sequence, last=sequence == 3)
    site.settle(site.take())
    assert site.event_ids == ["a-identified", "a-ended"]
    assert site.queue["processed"] == 4
    assert not site.redis.exists(site.keys.open, site.keys.latest)


def test_nothing_follows_ended_when_workers_finish_out_of_order(site):
    site.send("a", 0, last=False)
    early = site.take("slow")
    site.send("a", 1)
    site.settle(site.take("quick"))
    site.settle(early)
    site.fall_silent()
    site.sweep()
    assert site.event_ids == ["a-ended"]
    assert site.queue["backlog"] == 0
    assert not site.redis.exists(site.keys.open, site.keys.latest)


def test_a_worker_that_comes_back_after_a_reclaim_adds_nothing(site):
    site.send("a")
    held = site.take("cut off")
    assert site.take("other") == []
    site.abandon()
    site.settle(site.take("other"))
    site.settle(held)
    assert site.event_ids == ["a-ended"]
    assert (site.queue["processed"], site.queue["reclaimed"]) == (1, 1)


def test_the_sweep_ends_a_silent_track_from_its_furthest_message(site):
    site.send("a", 0, last=False)
    site.send("a", 1, last=False)
    site.settle(site.take()[::-1])
    site.sweep()
    assert site.queue["backlog"] == 0
    site.fall_silent()
    site.sweep()
    site.work()
    assert [final.cycles for final in finals_in(site.bus)] == [2]

    site.send("a", 2)  # The ingest worker was only cut off.
    site.work()
    assert site.event_ids == ["a-identified", "a-ended"]
    assert not site.redis.exists(site.keys.open, site.keys.latest)


def test_the_sweep_spares_a_track_whose_last_message_is_in_the_backlog(any_bus):
    site = Site(any_bus, sweep_s=1)
    site.send("a", 0, last=False)
    site.settle(site.take())
    site.send("other")
    site.send("a", 1)
    wait_for(lambda: site.queue["oldest_s"] > 1.5)
    site.sweep()
    assert site.queue["backlog"] == 2


def test_the_sweep_waits_for_ingest_to_come_back_after_an_outage(site):
    site.send("a", 0, last=False)
    site.settle(site.take())
    site.fall_silent()
    an_hour_ago = site.redis.time()[0] * 1000 - HOUR_MS
    site.redis.hset(site.keys.counts, mapping={"tidied_at": an_hour_ago, "steady_since": 0})
    site.consumer().tidy()
    assert site.queue["backlog"] == 0


def test_a_walker_who_stands_still_is_not_swept_while_ingest_lives(any_bus):
    site = Site(any_bus)
    with Producer(site.bus, load_settings(flags={"redis.sweep_s": 1})) as producer:
        for track in ("standing", "lost"):
            producer.send(sighting_of(track, last=False), wait=False)
        producer.abandon("lost")
        site.settle(site.take())
        site.fall_silent()
        recently = site.redis.time()[0] * 1000 - 5000
        wait_for(lambda: site.redis.zcount(site.keys.open, recently, "+inf"))
        site.sweep()
        site.work()
    assert [final.track for final in finals_in(site.bus)] == ["lost"]


def test_a_track_whose_last_message_is_set_aside_still_ends_once(site):
    site.send("a", 0, last=False)
    site.settle(site.take())
    site.send("a", 1)
    site.consumer().set_aside(site.take()[0], "failed")
    site.fall_silent()
    site.sweep()
    site.work()
    assert site.event_ids == ["a-identified", "a-ended"]
    assert aside.replay(site.bus) == 1
    site.work()
    assert site.event_ids == ["a-identified", "a-ended"]


def test_a_replay_ends_a_track_that_had_no_verdict_to_sweep(site):
    site.send("a")
    site.consumer().set_aside(site.take()[0], "failed")
    site.fall_silent()
    site.sweep()
    assert not site.redis.exists(site.keys.open)
    aside.replay(site.bus)
    site.work()
    assert site.event_ids == ["a-ended"]
    assert site.reasons == []


def test_a_replay_stops_at_a_full_queue_and_keeps_the_rest(any_bus):
    site = Site(any_bus, queue_size=2)
    for track in "abc":
        site.send_bytes(track, b"?")
    site.work()
    with pytest.raises(InputError, match="full after 2"):
        aside.replay(site.bus)
    assert len(site.reasons) == 1


def test_bad_entries_are_set_aside_with_their_reasons_and_the_rest_flow(site):
    good = encode_sighting(sighting_of("x"))
    site.send("first")
    site.send_bytes("cut", good[:-9])
    site.send_bytes("newer", good[:4] + b"\x02\x00" + good[6:])
    site.send_bytes("huge", good + bytes(MAX_MESSAGE_BYTES))
    site.send("last")
    site.work()
    assert site.event_ids == ["first-ended", "last-ended"]
    assert [reason.split(":")[0] for reason in site.reasons] == ["oversized", "malformed", "newer"]
    assert site.queue["set_aside"] == 3

    site.redis.xadd(site.keys.cycles, {"from": "another program"})
    site.send_bytes("odd", good, sequence=" 1")
    site.worker().step()
    assert all("lacks the fields" in reason for reason in site.reasons[-2:])


def test_a_message_that_kills_its_workers_takes_no_other_with_it(site):
    for track in ("deadly", "innocent"):
        site.send(track)
    site.take()
    while site.queue["backlog"]:
        site.abandon()
        taken = site.take()
        if all(decode_sighting(message.payload).track != "deadly" for message in taken):
            site.settle(taken)
    assert site.event_ids == ["innocent-ended"]
    assert site.reasons == ["abandoned: 5 workers stopped while they held it"]


def test_events_trimmed_before_a_subscriber_finished_with_them_are_counted(any_bus):
    site = Site(any_bus, events_size=5)
    for group in ("away", "stuck", "quick"):
        site.redis.xgroup_create(site.keys.events, group, "0", mkstream=True)
    for number in range(12):
        emit(site.bus, camera_event("door", "up"))
        site.redis.xreadgroup("quick", "c", {site.keys.events: ">"}, noack=True)
        if number < 3:
            site.redis.xreadgroup("stuck", "c", {site.keys.events: ">"})
    assert snapshot(site.bus)["events"] == {"held": 5, "missed": {"away": 7, "stuck": 7}}
    expire_events(site.bus, 3600)
    assert snapshot(site.bus)["events"]["held"] == 5
    expire_events(site.bus, 0)
    assert snapshot(site.bus)["events"] == {"held": 0, "missed": {"away": 12, "stuck": 12}}


def test_an_event_that_is_emitted_again_is_added_once(site):
    event = camera_event("door", "down")
    emit(site.bus, event)
    emit(site.bus, event)
    assert site.event_ids == [event.id]


def test_old_marks_go_but_not_while_a_repeat_could_be_queued(site):
    day_ms = 24 * HOUR_MS
    now_ms = site.redis.time()[0] * 1000
    site.redis.zadd(site.keys.emitted, {"old": now_ms - 8 * day_ms, "new": now_ms - day_ms})
    stale = site.redis.xadd(site.keys.cycles, {"a": "b"}, id=f"{now_ms - 8 * day_ms}-0")
    site.sweep()
    assert site.redis.zcard(site.keys.emitted) == 2
    site.redis.xdel(site.keys.cycles, stale)
    site.sweep()
    assert site.redis.zrange(site.keys.emitted, 0, -1) == [b"new"]


@pytest.mark.parametrize(("hours", "kept"), [(24, 1), (0, 0)])
def test_the_last_sighting_is_left_for_the_gallery_unless_none_are_kept(site, hours, kept):
    site.settings = load_settings(flags={"history.silhouette_hours": hours})
    site.send("a")
    site.send("a")
    site.settle(site.take())
    walks = [fields for _, fields in site.redis.xrange(site.keys.walks)]
    assert [(walk[b"track"], walk[b"person_id"]) for walk in walks] == [(b"a", b"id-0")] * kept
    assert site.redis.xpending(site.keys.cycles, GROUP)["pending"] == 0
