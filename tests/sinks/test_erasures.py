"""Every sink hears of every erasure, with or without the stream and the service."""

import json

import pytest

from gaitstream.bus.outbox import emit
from gaitstream.enrolment.erasure import finish, forget
from gaitstream.gallery import erasure, people
from gaitstream.gallery.site import Service, ServiceLock, record
from gaitstream.settings.load import load_settings
from gaitstream.settings.root import Settings
from gaitstream.sinks import erasures
from tests.support.needs import wait_for
from tests.support.sinks import SECRET, walk

ERASED = "gaitstream.person.erased"


@pytest.fixture
def site(delivering, bus, gallery, mosquitto, mqtt, receiver, redis_url):
    """The sections of a stopped service, whose broker retains two names."""
    mosquitto.restart("topic readwrite #")
    people.add(gallery, "p1", "Annabel")
    people.add(gallery, "p2", "Bo")
    sections = {
        "redis": {"url": redis_url},
        "mqtt": mqtt,
        "webhooks": {"log": {"url": receiver.url, "secret": SECRET, "candidates": True}},
        "history": {"days": 0},
    }
    with delivering(**sections):
        emit(bus, walk("Annabel"))
        emit(bus, walk("Bo", person_id="p2", camera="gate"))
        wait_for(lambda: len(receiver.events) == 2 and "Bo" in mosquitto.retained().values())
    receiver.events.clear()
    return sections


def types(receiver):
    return [event["type"] for event in receiver.events]


def test_with_no_service_forget_tells_them_itself_and_once(
    site, delivering, bus, gallery, mosquitto, receiver
):
    assert forget(gallery, Settings(**site), "p1") is None
    retained = mosquitto.retained()
    assert "Annabel" not in str(retained)
    assert retained["gaitstream/cameras/gate/person"] == "Bo"
    assert retained["gaitstream/available"] == "offline"
    with delivering(**site):
        emit(bus, walk(None))
        wait_for(lambda: len(receiver.events) == 2)
    assert types(receiver) == [ERASED, "gaitstream.walk.ended"]


def test_what_is_left_is_said_and_sent_whatever_became_of_the_stream(
    site, delivering, bus, gallery, mosquitto, receiver
):
    receiver.status = 503
    mosquitto.allow("topic read #")
    left = forget(gallery, Settings(**site), "p1")
    assert "may still retain the name" in left
    assert "The webhook log has not been told: it answered 503" in left
    bus.redis.flushall()
    receiver.status = 200
    mosquitto.allow("topic readwrite #")
    with delivering(**site):
        wait_for(lambda: receiver.events and "Annabel" not in str(mosquitto.retained()))
    assert types(receiver) == [ERASED]
    assert finish(gallery, Settings(**site)) is None


def test_topics_that_the_gallery_has_no_note_of_are_found(site, gallery, mosquitto):
    gallery.db.execute("DELETE FROM retained_topics")
    assert forget(gallery, Settings(**site), "p1") is None
    assert "Annabel" not in str(mosquitto.retained())


def test_a_running_service_is_waited_for(site, delivering, gallery, receiver, monkeypatch):
    monkeypatch.setattr(erasures, "SERVICE_WAIT_S", 0.1)
    with ServiceLock(Service("named", None, lasting=True)) as lock:
        assert lock.try_acquire()
        assert forget(gallery, Settings(**site), "p1").count("`gaitstream status` says why") == 2
        monkeypatch.setattr(erasures, "SERVICE_WAIT_S", 60)
        with delivering(**site):
            assert finish(gallery, Settings(**site)) is None
            assert types(receiver) == [ERASED]


def test_a_command_without_the_config_uses_the_sites_or_says_so(site, gallery, mosquitto, tmp_path):
    plain = Settings(redis=site["redis"])
    assert "the service's config file" in forget(gallery, plain, "p1")
    (config := tmp_path / "site.yaml").write_text(json.dumps(site))
    record(gallery, load_settings(config))
    assert finish(gallery, plain) is None
    assert "Annabel" not in str(mosquitto.retained())


def test_no_event_names_someone_after_their_erasure(site, delivering, bus, gallery, receiver):
    people.add(gallery, "p9", "near miss")
    with delivering(**site):
        forget_later = walk("Annabel"), walk("Bo", person_id="p2")
        erasure.erase(gallery, ["p1", "p9"], "forgotten")
        wait_for(lambda: len(receiver.events) == 2)
        for event in forget_later:
            bus.redis.xadd(bus.keys.events, {"event": event.model_dump_json()})
        wait_for(lambda: len(receiver.events) == 3)
    assert receiver.events[2]["data"]["person"] == "Bo"
    assert receiver.events[2]["data"]["candidates"] == []


def test_a_new_sink_is_owed_no_earlier_erasure(delivering, gallery, bus, receiver, with_redis):
    people.add(gallery, "p2", "Bo")
    forget(gallery, with_redis, "p2")
    with delivering(webhooks={"log": {"url": receiver.url, "secret": SECRET}}):
        emit(bus, walk(None))
        wait_for(lambda: receiver.events)
    assert types(receiver) == ["gaitstream.walk.ended"]
