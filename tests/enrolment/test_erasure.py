"""Erasure, proven by searching the bytes of the state folder and of Redis."""

import os
import random
import sqlite3
import threading
from contextlib import closing
from dataclasses import astuple, dataclass
from datetime import date, timedelta
from types import SimpleNamespace

import pytest

from gaitstream.bus import erasure as streams
from gaitstream.bus.connection import connect
from gaitstream.bus.consumer import Consumer
from gaitstream.bus.models import fetch_model
from gaitstream.bus.outbox import emit
from gaitstream.bus.queue import Producer
from gaitstream.bus.server import open_broker
from gaitstream.bus.subscriber import OLDEST, Subscription
from gaitstream.enrolment.changes import enrol_recent
from gaitstream.enrolment.erasure import forget, housekeep
from gaitstream.enrolment.models import current_model, ensure_published
from gaitstream.errors import SetupError
from gaitstream.events import camera_event
from gaitstream.gait.packing import pack_walk
from gaitstream.gallery import audit, erasure, history, people, silhouettes, store
from gaitstream.settings.load import load_settings
from gaitstream.workers.recognize import Worker, recognize
from tests.support.command import gaitstream
from tests.support.made import bytes_under, enrolled, event, sighting, walk
from tests.support.needs import program
from tests.support.redis_topologies import cluster

NAME, CONSENT, OTHER = "Zenobia Quärry", "Signed form 4711", "Robertson"


def pieces(who, take):
    """Return stretches of a stored walk, short enough that a page boundary leaves most whole."""
    packed = pack_walk(walk(who, take))
    return [packed[start : start + 48] for start in range(300, len(packed) - 48, 200)]


def found_in(haystack):
    """Return what `haystack` holds of the person who is erased."""
    needles = {"name": [b"Zenobia", b"zenobia", "Quärry".encode()], "consent": [CONSENT.encode()]}
    needles["silhouettes"] = [piece for take in range(4) for piece in pieces(1, take)]
    return {what for what, forms in needles.items() if any(form in haystack for form in forms)}


def all_of(bus):
    """Return every key as the server holds it, with what XDEL has only flagged."""
    bus.redis.config_set("rdbcompression", "no")
    return b"\n".join(key + bus.redis.dump(key) for key in bus.redis.scan_iter())


def events_of(bus):
    return [one.event for one in Subscription(bus, after=OLDEST).read(wait=False, count=10_000)]


@dataclass
class Site:
    """A gallery with the person to erase in every table."""

    gallery: store.Gallery
    her: str
    other: str

    def use(self, settings, bus):
        """Put her in every key, through a real worker where one does that."""
        ensure_published(self.gallery, settings, bus)
        with Producer(bus, settings) as producer:
            producer.send(sighting(1, 2), wait=True)
            consumer = Consumer(bus, settings, "failing")
            consumer.set_aside(consumer.take(fetch_model(bus).version)[0], "a test")
            for who, take in ((1, 0), (2, 0), (1, 3)):
                producer.send(sighting(who, take), wait=True)
        recognize(settings, bus, threading.Event(), drain=True)
        emit(bus, event(self.gallery, self.her, kind="identified"))
        emit(bus, event(self.gallery, input="clips/zenobia_quärry/3.mp4"))


@pytest.fixture
def site(gallery):
    her, other = (
        enrolled(gallery, "Zenobia Quarry", 1, consent=CONSENT),
        enrolled(gallery, OTHER, 2),
    )
    people.rename(gallery, her, NAME)
    for _ in range(40):  # Enough to split pages, which leaves stale copies of rows.
        history.record(gallery, [event(gallery, her), event(gallery, other, near=[her])])
    history.record(gallery, [event(gallery, input=f"{NAME}.mp4"), camera_event("hall", "up")])
    silhouettes.keep_recent(gallery, sighting(1, 2), her)
    silhouettes.keep_recent(gallery, sighting(1, 3))
    silhouettes.keep_recent(gallery, sighting(2, 2), other)
    return Site(gallery, her, other)


def test_nothing_is_left_in_the_state_folder_while_others_have_it_open(site, home):
    assert found_in(bytes_under(home)) == {"name", "consent", "silhouettes"}
    assert site.her.encode() in site.gallery.model_path.read_bytes()
    gaitstream("people", "forget", NAME, "--yes")
    assert found_in(bytes_under(home)) == set()
    assert not site.gallery.model_path.exists()
    rows = [line for line in site.gallery.db.iterdump() if site.her in line]
    assert {row.split('"')[1] for row in rows} == {"audit", "erasures"}
    assert astuple(audit.entries(site.gallery)[0])[1:] == ("erase", site.her, "forgotten")


def test_no_copy_is_left_where_pages_were_split(gallery, home):
    """With secure_delete alone, a few of these names stay in the gaps of pages."""
    rng = random.Random(0)
    names = {f"p{number}": f"{rng.getrandbits(96):024x}" for number in range(600)}
    with gallery.transaction():
        for person_id, name in names.items():
            people.add(gallery, person_id, name)
        for person_id in rng.sample(list(names), 300):
            people.set_consent(gallery, person_id, "x" * rng.randrange(300))
    erasure.erase(gallery, gone := rng.sample(list(names), 300), "forgotten")
    erasure.clean_files(gallery)
    left = bytes_under(home)
    assert {one for one, name in names.items() if name.encode() not in left} == set(gone)


def test_everyone_else_keeps_their_data(site, settings):
    forget(site.gallery, settings, site.her)
    assert len(list(history.everything(site.gallery))) == 42
    assert len(list(history.everything(site.gallery, history.Filter(site.other)))) == 40
    assert site.gallery.value("SELECT group_concat(person_id) FROM recent_walks") == site.other
    (verdict,) = current_model(site.gallery, settings).recogniser.judge([walk(1)])
    assert [candidate.person_id for candidate in verdict.candidates] == [site.other]
    assert enrolled(site.gallery, NAME, 1) != site.her


def test_nothing_is_left_in_redis(site, with_redis, bus):
    site.use(with_redis, bus)
    assert found_in(all_of(bus)) == {"name", "silhouettes"}
    gaitstream("people", "forget", NAME, "--yes")
    assert found_in(all_of(bus)) == set()
    assert site.her.encode() not in bus.redis.dump(bus.keys.model)
    assert fetch_model(bus).names == {site.other: OTHER}
    *walks, erased = events_of(bus)
    assert (erased.type, erased.data.person_id) == ("gaitstream.person.erased", site.her)
    assert OTHER in {one.data.candidates[0].person for one in walks if one.data.candidates}
    assert site.her not in str(walks)


@pytest.mark.parametrize("running", [True, False])
def test_nothing_is_left_in_the_private_servers_file(site, settings, home, running):
    program("redis-server")
    with open_broker(settings, live=True) as broker:
        site.use(settings, broker.bus)
        assert found_in(bytes_under(home / "redis")) == {"name", "silhouettes"}
        if running:
            gaitstream("people", "forget", NAME, "--yes")
            assert found_in(bytes_under(home) + all_of(broker.bus)) == set()
    if not running:
        assert "name" in found_in(bytes_under(home / "redis"))
        gaitstream("people", "forget", NAME, "--yes")
    assert found_in(bytes_under(home)) == set()
    with open_broker(settings, live=True) as broker:
        assert [one.type for one in events_of(broker.bus)].count("gaitstream.person.erased") == 1


def test_the_memory_server_is_cleaned_too(site):
    settings = load_settings(flags={"redis.url": "memory"})
    with open_broker(settings, live=True) as broker:
        site.use(settings, broker.bus)
        reader = Subscription(broker.bus, "door", OLDEST)
        reader.read(wait=False, count=2)
        assert forget(site.gallery, settings, site.her) is None
        assert found_in(str(events_of(broker.bus)).encode()) == set()
        reader.rewind()
        unread = []
        while some := reader.read(wait=False):
            reader.acknowledge(*(one.position for one in some))
            unread += [one.event for one in some]
        assert unread == events_of(broker.bus)


@pytest.mark.parametrize("finisher", ["purge", "service"])
def test_an_erasure_that_redis_missed_is_finished_later(
    site, with_redis, bus, redis_server, home, finisher
):
    site.use(with_redis, bus)
    redis_server.kill()
    result = gaitstream("people", "forget", NAME, "--yes", status=2)
    assert "not complete" in result.stderr
    assert found_in(bytes_under(home)) == set()
    redis_server.start()
    assert "name" in found_in(all_of(bus))
    if finisher == "purge":
        gaitstream("people", "purge")
    else:
        housekeep(site.gallery, with_redis, bus)
    assert found_in(all_of(bus)) == set()
    assert fetch_model(bus).names == {site.other: OTHER}


def test_forgetting_without_the_services_config_says_that_redis_was_missed(site, redis_url, bus):
    ensure_published(site.gallery, load_settings(), bus)
    assert redis_url in gaitstream("people", "forget", NAME, "--yes", status=2).stderr
    gaitstream("people", "purge", "--redis", redis_url)
    assert found_in(all_of(bus)) == set()


def test_forgetting_without_the_services_prefix_still_finds_its_keys(site, with_redis):
    settings = load_settings(flags={"redis.prefix": "north"})
    with connect(settings) as bus:
        site.use(settings, bus)
        assert forget(site.gallery, with_redis, site.her) is None
        assert found_in(all_of(bus)) == set()
        assert fetch_model(bus).names == {site.other: OTHER}


def test_a_cluster_is_cleaned_too(site, tmp_path):
    with cluster(tmp_path) as (url, node):
        settings = load_settings(flags={"redis.url": url})
        with connect(settings) as bus:
            site.use(settings, bus)
            assert forget(site.gallery, settings, site.her) is None
        assert found_in(all_of(SimpleNamespace(redis=node.client))) == set()
        assert OTHER.encode() in node.client.dump(bus.keys.events)


def test_a_verdict_in_flight_is_made_again_without_her(site, with_redis, bus, monkeypatch):
    ensure_published(site.gallery, with_redis, bus)
    with Producer(bus, with_redis) as producer:
        producer.send(sighting(1, 0), wait=True)
    worker = Worker(with_redis, bus, threading.Event())
    settle = worker.consumer.settle

    def erase_first(*verdicts):
        monkeypatch.setattr(worker.consumer, "settle", settle)
        forget(site.gallery, with_redis, site.her)
        return settle(*verdicts)

    monkeypatch.setattr(worker.consumer, "settle", erase_first)
    while worker.step():
        pass
    _, ended = events_of(bus)
    assert ended.type == "gaitstream.walk.ended"
    assert site.her not in ended.model_dump_json()


def test_what_was_read_before_the_erasure_is_not_recorded_after_it(site, settings, home):
    gallery, late = site.gallery, sighting(1, 3)
    read = [event(gallery, site.her), event(gallery, site.other, near=[site.her])]
    forget(gallery, settings, site.her)
    history.record(gallery, read)
    silhouettes.keep_recent(gallery, late)
    silhouettes.keep_recent(gallery, sighting(1, 2), site.her)
    assert found_in(bytes_under(home)) == set()
    assert not gallery.value("SELECT count(*) FROM events WHERE instr(body, ?)", site.her)
    assert history.page(gallery).events[0]["id"] == read[1].id


def test_the_event_of_a_walk_enrolled_as_hers_goes_too(site, settings):
    seen = sighting(1, 2)
    history.record(site.gallery, [event(site.gallery, site.other, seen=seen)])
    silhouettes.keep_recent(site.gallery, seen, site.other)
    enrol_recent(site.gallery, settings, NAME, [seen.track])
    forget(site.gallery, settings, site.her)
    assert seen.track not in str(list(site.gallery.db.iterdump()))


def test_subscribers_keep_their_places_and_miss_nothing(site, with_redis, bus, monkeypatch):
    gallery, sent = site.gallery, []

    def send():
        for one in (event(gallery, site.her), event(gallery, site.other, near=[site.her])):
            emit(bus, one)
        sent.append(one.id)

    for _ in range(6):
        send()
    behind, midway = Subscription(bus, "behind", OLDEST), Subscription(bus, "midway", OLDEST)
    midway.acknowledge(*(one.position for one in midway.read(count=6)[:2]))
    script = type(bus).script

    def with_a_late_event(self, name, *arguments):
        if name == "swap" and arguments[0] == bus.keys.events:
            emit(bus, camera_event("hall", "up"))
            sent.extend(one.id for one in events_of(bus)[-2:])
        return script(self, name, *arguments)

    monkeypatch.setattr(streams, "BATCH", 5)
    monkeypatch.setattr(type(bus), "script", with_a_late_event)
    assert forget(gallery, with_redis, site.her) is None
    assert [one.event.id for one in behind.read()] == sent
    midway.rewind()
    pending = midway.read()
    midway.acknowledge(*(one.position for one in pending))
    assert [one.event.id for one in pending + midway.read()] == sent[1:]


def test_a_person_is_erased_once_their_last_day_is_over(site, with_redis, bus, home):
    gallery = site.gallery
    site.use(with_redis, bus)
    people.set_expiry(gallery, site.other, date.today() + timedelta(days=1))
    yesterday = date.today() - timedelta(days=1)
    gallery.db.execute("UPDATE people SET expires_on = ? WHERE id = ?", (str(yesterday), site.her))
    housekeep(gallery, with_redis, bus)
    assert found_in(bytes_under(home) + all_of(bus)) == set()
    assert fetch_model(bus).names == {site.other: OTHER}
    assert audit.entries(gallery)[0].detail == "expired"


def test_an_expired_person_is_not_named_even_if_no_service_ran(site, settings):
    site.gallery.db.execute("UPDATE people SET expires_on = '2020-01-01' WHERE id = ?", (site.her,))
    assert current_model(site.gallery, settings).names == {site.other: OTHER}


def test_an_erasure_cut_short_is_finished_by_the_next_command(site, home):
    erasure.erase(site.gallery, [site.her], "forgotten")
    site.gallery.draft_path.write_bytes(NAME.encode())
    gaitstream("people", "list")
    assert found_in(bytes_under(home)) == set()


def test_a_reader_that_holds_the_journal_is_reported(site, settings, home, monkeypatch):
    monkeypatch.setattr(store, "READER_WAIT_S", 0.01)
    with closing(sqlite3.connect(site.gallery.path)) as browser:
        rows = browser.execute("SELECT * FROM events")
        rows.fetchone()
        assert "keeps reading" in forget(site.gallery, settings, site.her)
        rows.close()
    erasure.clean_files(site.gallery)
    assert found_in(bytes_under(home)) == set()


def test_a_disk_too_full_for_the_rebuild_does_not_stop_recognition(
    site, with_redis, bus, monkeypatch
):
    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(f_bavail=1, f_frsize=4096))
    assert "free disk" in forget(site.gallery, with_redis, site.her)
    bus.redis.flushall()
    with pytest.raises(SetupError, match="free disk"):
        housekeep(site.gallery, with_redis, bus)
    assert fetch_model(bus).names == {site.other: OTHER}
