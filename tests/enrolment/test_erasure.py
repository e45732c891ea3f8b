"""Erasure, proven by searching the bytes of the state folder and of Redis."""

import random
import sqlite3
import sys
import threading
from contextlib import closing
from dataclasses import astuple, dataclass, replace
from datetime import date, timedelta
from types import SimpleNamespace
from zipfile import ZipFile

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
from gaitstream.gallery.site import inherit
from gaitstream.settings.load import load_settings
from gaitstream.sinks.history import History
from gaitstream.workers.recognize import Worker, recognize
from tests.support.command import gaitstream, running
from tests.support.made import bytes_under, enrolled, event, sighting, walk
from tests.support.needs import free_port, program, wait_for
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
    assert {row.split('"')[1] for row in rows} == {
        "audit",
        "erasures",
        "name_marks",
        "removed_walks",
    }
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


def test_forgetting_without_the_config_reaches_the_sites_redis(site, footage, redis_url, bus):
    site.use(load_settings(), bus)
    gaitstream("run", "--redis", "memory", footage / "first")
    gaitstream("people", "forget", NAME, "--yes")
    assert found_in(all_of(bus)) == set()


def test_a_former_redis_that_is_gone_can_be_given_up(site, redis_server, bus):
    ensure_published(site.gallery, load_settings(), bus)
    redis_server.kill()
    assert redis_server.url in gaitstream("people", "forget", NAME, "--yes", status=2).stderr
    gaitstream("people", "purge", "--redis-is-gone")


def test_forgetting_without_the_services_prefix_still_finds_its_keys(site, with_redis):
    settings = load_settings(flags={"redis.prefix": "north"})
    with connect(settings) as bus:
        site.use(settings, bus)
        assert forget(site.gallery, inherit(with_redis), site.her) is None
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
    monkeypatch.setattr("gaitstream.enrolment.erasure.QUEUE_WAIT_S", 0.1)  # For this very worker.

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


def test_the_event_of_a_walk_enrolled_as_hers_leaves_redis_too(site, with_redis, bus):
    seen = sighting(1, 2)
    for one in (
        event(site.gallery, site.other, seen=seen),
        kept := event(site.gallery, site.other),
    ):
        emit(bus, one)
    silhouettes.keep_recent(site.gallery, seen, site.other)
    enrol_recent(site.gallery, with_redis, NAME, [seen.track])
    forget(site.gallery, with_redis, site.her)
    assert [one for one in events_of(bus) if "walk" in one.type] == [kept]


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


def test_a_file_that_cannot_be_wiped_does_not_stop_recognition(site, with_redis, bus, monkeypatch):
    monkeypatch.setattr(sys, "executable", program("false"))
    assert "Cannot overwrite" in forget(site.gallery, with_redis, site.her)
    bus.redis.flushall()
    with pytest.raises(SetupError, match="Cannot overwrite"):
        housekeep(site.gallery, with_redis, bus)
    assert fetch_model(bus).names == {site.other: OTHER}


@pytest.mark.parametrize("marked", [True, False], ids=["renamed", "renamed before the upgrade"])
def test_a_former_name_goes_too(site, with_redis, bus, home, marked):
    site.use(with_redis, bus)
    people.rename(site.gallery, site.her, "Someone Else")
    if not marked:
        site.gallery.db.execute("UPDATE name_marks SET length = 0")
    assert forget(site.gallery, with_redis, site.her) is None
    assert found_in(bytes_under(home) + all_of(bus)) == set()


def test_walks_in_flight_lose_her_name_and_silhouettes(site, with_redis, bus, redis_server, home):
    ensure_published(site.gallery, with_redis, bus)
    path, later = "clips/zenobia-2.mp4", sighting(1, 2, input="clips/zenobia-2.mp4")
    read_before = event(site.gallery, input=path)
    with Producer(bus, with_redis) as producer:
        producer.send(sighting(1, 3, input=path), wait=True)
        assert "queued before it" in forget(site.gallery, with_redis, site.her)
        producer.send(replace(later, walk=walk(2, 3)), wait=True)
    recognize(with_redis, bus, threading.Event(), drain=True)
    History(with_redis.history, bus).send([*events_of(bus), read_before])
    gaitstream("people", "purge")
    inputs = [one.data.input for one in events_of(bus) if "walk" in one.type]
    assert inputs == ["clips/erased-2.mp4"] * 2
    assert found_in(bytes_under(home) + all_of(bus) + bytes_under(redis_server.folder)) == set()


def test_a_file_given_after_the_erasure_keeps_its_name(site, with_redis, bus):
    forget(site.gallery, with_redis, site.her)
    with Producer(bus, with_redis) as producer:
        producer.send(sighting(2, 3, input="zenobia.mp4"), wait=True)
    recognize(with_redis, bus, threading.Event(), drain=True)
    assert events_of(bus)[-1].data.input == "zenobia.mp4"


def test_a_named_servers_snapshot_is_rewritten(site, with_redis, bus, redis_server):
    site.use(with_redis, bus)
    bus.redis.config_set("rdbcompression", "no")
    bus.redis.save()
    assert "name" in found_in((redis_server.folder / "dump.rdb").read_bytes())
    assert forget(site.gallery, with_redis, site.her) is None
    assert found_in(bytes_under(redis_server.folder)) == set()


def test_a_server_that_forbids_rewriting_is_still_cleaned(site, with_redis, bus, caplog):
    site.use(with_redis, bus)
    bus.redis.execute_command("ACL SETUSER default -bgrewriteaof")
    assert forget(site.gallery, with_redis, site.her) is None
    assert "BGREWRITEAOF" in caplog.text
    assert found_in(all_of(bus)) == set()


def test_a_server_with_no_room_for_a_copy_is_cleaned(site, with_redis, bus):
    kept = event(site.gallery, site.other, near=[site.her]).model_dump_json()
    hers = event(site.gallery, site.her).model_dump_json()
    with bus.redis.pipeline(transaction=False) as pipeline:
        for number in range(6000):
            pipeline.xadd(bus.keys.events, {"event": kept if number % 10 else hers, "origin": ""})
        pipeline.execute()
    midway = Subscription(bus, "midway", OLDEST)
    midway.acknowledge(*(one.position for one in midway.read(count=3000)))
    bus.redis.config_set("maxmemory", bus.info("memory")["used_memory"] + 2_000_000)
    assert forget(site.gallery, with_redis, site.her) is None
    assert found_in(all_of(bus)) == set()
    assert (len(events_of(bus)), len(midway.read(count=10_000))) == (5401, 2701)
    bus.redis.config_set("maxmemory", 1)
    assert len(Subscription(bus, "new on a full server", OLDEST).read(count=1)) == 1


def test_serve_alone_erases_someone_who_expires_from_the_private_server(site, settings, home):
    program("redis-server")
    with open_broker(settings, live=True) as broker:
        site.use(settings, broker.bus)
    site.gallery.db.execute("UPDATE people SET expires_on = '2020-01-01' WHERE id = ?", (site.her,))
    with running("serve", "--port", free_port()):
        wait_for(lambda: audit.entries(site.gallery)[0].detail == "expired")
        wait_for(
            lambda: not any(erasure.unfinished(site.gallery, p) for p in ("files", "private_redis"))
        )
    assert found_in(bytes_under(home)) == set()


def test_an_export_has_nobody_elses_name_in_a_path(site, tmp_path):
    history.record(site.gallery, [event(site.gallery, site.other, input="robertson+zenobia.mp4")])
    gaitstream("people", "export", OTHER, tmp_path / "export.zip")
    with ZipFile(tmp_path / "export.zip") as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert b"robertson+erased.mp4" in everything
    assert "name" not in found_in(everything)
