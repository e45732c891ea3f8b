"""Each person's retained state."""

import json
from datetime import UTC, datetime

import pytest

from gaitstream.bus.outbox import emit
from gaitstream.enrolment.answers import answer
from gaitstream.enrolment.erasure import forget
from gaitstream.gallery import history, merging, people
from gaitstream.settings.root import Settings
from gaitstream.sinks import mqtt as mqtt_sink
from tests.support.needs import wait_for
from tests.support.sinks import walk

LINE = {"from": [0.5, 0], "to": [0.5, 1], "inside": "left"}
LINES = {"step": LINE, "kitchen": LINE | {"presence": False}}
CAMERAS = {"door": {"source": "rtsp://127.0.0.1/door", "lines": LINES}}


@pytest.fixture
def site(gallery, mqtt, redis_url):
    people.add(gallery, "p1", "Ada")
    people.add(gallery, "p2", "Bo")
    return {"mqtt": mqtt, "cameras": CAMERAS, "redis": {"url": redis_url}}


@pytest.fixture
def becomes(mosquitto):
    def wait(person_id, **facts):
        def state():
            return json.loads(mosquitto.retained().get(f"gaitstream/presence/{person_id}", "{}"))

        wait_for(lambda: facts.items() <= state().items())

    return wait


def test_only_the_latest_final_crossing_of_a_presence_line_counts(site, delivering, bus, becomes):
    site["mqtt"]["max_age_s"] = 60
    old = {"id": "r", "read_at": datetime.now(UTC), "time_from": "name", "old": True}
    with delivering(**site):
        emit(bus, walk("Ada", crossed={"step": "in"}, age_s=600))
        becomes("p1", presence="home", camera="door")
        emit(bus, walk("Ada", crossed={"step": "out"}, age_s=900))
        emit(bus, walk("Ada", crossed={"step": "out"}, kind="identified"))
        emit(bus, walk("Ada", crossed={"step": "out"}, recording=old))
        emit(bus, walk("Ada", crossed={"kitchen": "out"}))
        emit(bus, walk("Ada", camera="hall"))
        becomes("p1", presence="home", camera="hall")


@pytest.mark.parametrize("days", [0, 30])
def test_it_survives_a_restart(site, delivering, bus, mosquitto, becomes, days):
    site["history"] = {"days": days}
    with delivering(**site):
        emit(bus, walk("Ada", crossed={"step": "in"}, age_s=5))
        emit(bus, walk("Ada", crossed={"kitchen": "out"}))
        emit(bus, walk("Bo", person_id="p2", crossed={"step": "out"}))
        becomes("p2", presence="away")
    before = {topic: text for topic, text in mosquitto.retained().items() if "presence" in topic}
    if days:
        mosquitto.restart()
    with delivering(**site):
        wait_for(lambda: mosquitto.retained().get("gaitstream/available") == "online")
    assert before.items() <= mosquitto.retained().items()


def test_a_revision_a_rename_and_a_merge(site, delivering, bus, gallery, mosquitto, becomes):
    with mosquitto.listening() as heard, delivering(**site):
        emit(bus, walk("Ada", crossed={"step": "out"}, age_s=60))
        emit(bus, walk("Ada", crossed={"step": "in"}, track="wrong"))
        becomes("p1", presence="home")
        wait_for(lambda: len(history.page(gallery, history.Filter("p1")).events) == 2)
        answer(gallery, Settings(**site), ["wrong"], "yes", "Bo")
        becomes("p1", presence="away")
        becomes("p2", presence="home")
        wait_for(lambda: "walk.revised" in str(heard))
        assert mosquitto.retained()["gaitstream/cameras/door/person"] == "Bo"
        people.rename(gallery, "p1", "Augusta")
        becomes("p1", person="Augusta")
        merging.merge(gallery, "p2", "p1")
        becomes("p1", presence="home")
        wait_for(lambda: "Bo" not in str(mosquitto.retained()))
    topics = [topic for topic, _ in heard]
    assert topics.count("gaitstream/cameras/door/pass") == 2
    assert "gaitstream/people/Bo" not in topics


@pytest.mark.parametrize("days", [0, 1])
def test_a_name_is_retained_only_from_a_walk_until_that_expires(
    site, delivering, bus, gallery, mosquitto, becomes, monkeypatch, days
):
    monkeypatch.setattr(mqtt_sink, "REVIEW_S", 0.2)
    people.add(gallery, "p3", "Never seen")
    with mosquitto.listening() as heard, delivering(**site, history={"days": days}):
        emit(bus, walk("Bo", person_id="p2", age_s=86_500))
        wait_for(lambda: "gaitstream/presence/p2" in str(heard))
        wait_for(lambda: "Bo" not in str(mosquitto.retained()))
        emit(bus, walk("Ada", crossed={"step": "in"}, age_s=86_500))
        emit(bus, walk("Ada"))
        becomes("p1", presence=None, camera="door")
    assert "Never seen" not in str(heard)


def test_an_erasure_finds_a_device_that_was_never_noted(
    site, delivering, bus, gallery, mosquitto, becomes
):
    with delivering(**site):
        emit(bus, walk("Ada"))
        emit(bus, walk("Bo", person_id="p2"))
        emit(bus, walk(None))
        wait_for(lambda: mosquitto.retained().get("gaitstream/cameras/door/person") == "unknown")
        becomes("p2", person="Bo")
    gallery.db.execute("DELETE FROM retained_topics")
    assert forget(gallery, Settings(**site), "p1") is None
    assert "Ada" not in str(mosquitto.retained())
    becomes("p2", person="Bo")


def test_turning_it_off_removes_the_devices(site, delivering, bus, mosquitto, becomes):
    with delivering(**site):
        emit(bus, walk("Ada"))
        emit(bus, walk("Bo", person_id="p2"))
        emit(bus, walk(None))
        wait_for(lambda: mosquitto.retained().get("gaitstream/cameras/door/person") == "unknown")
        becomes("p2", person="Bo")
    site["mqtt"]["people"] = False
    with delivering(**site):
        wait_for(lambda: "Bo" not in (text := str(mosquitto.retained())) and "Ada" not in text)
