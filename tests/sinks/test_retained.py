"""What the broker retains stays true, whoever restarts."""

import json

import pytest

from gaitstream.bus.outbox import emit
from gaitstream.events import camera_event
from gaitstream.gallery import people
from gaitstream.sinks import mqtt as mqtt_sink
from tests.support import traffic
from tests.support.needs import wait_for
from tests.support.sinks import walk

CAMERAS = {name: {"source": f"rtsp://127.0.0.1/{name}"} for name in ("door", "gate")}
DOOR = "gaitstream/cameras/door"


@pytest.fixture(autouse=True)
def _ada(gallery):
    people.add(gallery, "p1", "Ada")


def shows(mosquitto, topic, text):
    wait_for(lambda: mosquitto.retained().get(topic) == text)


def online(mosquitto):
    shows(mosquitto, "gaitstream/available", "online")


@pytest.mark.parametrize("days", [0, 30])
def test_a_broker_that_lost_everything_gets_it_back(delivering, bus, mosquitto, mqtt, days):
    with delivering(mqtt=mqtt, cameras=CAMERAS, history={"days": days}):
        emit(bus, camera_event("door", "up"))
        emit(bus, walk("Ada"))
        shows(mosquitto, f"{DOOR}/person", "Ada")
        online(mosquitto)
        before = mosquitto.retained()
        mosquitto.restart()
        wait_for(lambda: mosquitto.retained() == before)


def test_so_does_one_that_restarted_with_the_service(delivering, bus, mosquitto, mqtt):
    traffic.beat(bus, "camera", "door", {"status": "poor"})
    with delivering(mqtt=mqtt, cameras=CAMERAS):
        emit(bus, walk("Ada"))
        shows(mosquitto, f"{DOOR}/person", "Ada")
        online(mosquitto)
        before = mosquitto.retained()
    assert (before[f"{DOOR}/status"], before["gaitstream/cameras/gate/status"]) == ("poor", "down")
    mosquitto.restart()
    traffic.beat(bus, "camera", "door", {"status": "poor"})
    with delivering(mqtt=mqtt, cameras=CAMERAS):
        wait_for(lambda: mosquitto.retained() == before)


@pytest.mark.parametrize("days", [0, 30])
def test_a_restart_announces_no_old_walk(delivering, bus, mosquitto, mqtt, days):
    site = {"mqtt": mqtt, "cameras": CAMERAS, "history": {"days": days}}
    with delivering(**site):
        emit(bus, walk("Ada"))
        shows(mosquitto, f"{DOOR}/person", "Ada")
    with mosquitto.listening() as heard:
        heard.clear()
        with delivering(**site):
            wait_for(lambda: ("gaitstream/available", "online") in heard)
        assert {topic for topic, _ in heard} == {"gaitstream/available"}


def test_a_late_down_is_not_skipped(delivering, bus, mosquitto, mqtt):
    with delivering(mqtt=mqtt | {"max_age_s": 60}):
        emit(bus, camera_event("door", "up"))
        emit(bus, late := walk("Ada", age_s=3600))
        emit(bus, camera_event("door", "down").model_copy(update={"time": late.time}))
        shows(mosquitto, f"{DOOR}/status", "down")
    assert f"{DOOR}/person" not in mosquitto.retained()


@pytest.mark.parametrize("rights", ["readwrite", "write"])
def test_a_removed_camera_loses_its_topics(delivering, bus, mosquitto, mqtt, rights):
    mosquitto.restart(f"topic {rights} #")
    others = {"gaitstream/cameras/another-sites/walk": "{}", "gaitstream/cameras/gate/mine": "1"}
    mosquitto.retain(others)
    with delivering(mqtt=mqtt, cameras=CAMERAS):
        emit(bus, walk("Ada", camera="gate"))
        shows(mosquitto, "gaitstream/cameras/gate/person", "Ada")
    with delivering(mqtt=mqtt, cameras={"door": CAMERAS["door"]}):
        online(mosquitto)
    retained = mosquitto.retained()
    assert others.items() <= retained.items()
    assert [topic for topic in retained.keys() - others if "gate" in topic] == []
    assert len([topic for topic in retained if "door" in topic]) >= 3


def test_a_new_prefix_leaves_nothing_under_the_old(delivering, bus, mosquitto, mqtt):
    with delivering(mqtt=mqtt, cameras=CAMERAS):
        emit(bus, walk("Ada"))
        shows(mosquitto, f"{DOOR}/person", "Ada")
    with delivering(mqtt=mqtt | {"prefix": "new", "discovery": False}, cameras=CAMERAS):
        shows(mosquitto, "new/available", "online")
    left = {topic for topic in mosquitto.retained() if not topic.startswith("new/")}
    assert left == {"gaitstream/available"}


def test_a_rename_and_the_historys_limit_reach_the_broker(
    delivering, bus, mosquitto, mqtt, gallery, monkeypatch
):
    monkeypatch.setattr(mqtt_sink, "REVIEW_S", 0.2)
    with delivering(mqtt=mqtt, history={"days": 1}):
        emit(bus, walk("Ada"))
        shows(mosquitto, f"{DOOR}/person", "Ada")
        people.rename(gallery, "p1", "Augusta")
        shows(mosquitto, f"{DOOR}/person", "Augusta")
        emit(bus, walk("Augusta", age_s=86_500))
        shows(mosquitto, f"{DOOR}/walk", "{}")


@pytest.mark.parametrize(
    "text",
    ["x", "[]", "0", json.dumps({"ended_at": 1}), '{"ended_at":"2027-01-01","person_id":[]}'],
)
def test_nonsense_left_on_a_topic_or_in_the_folder_stops_nothing(
    delivering, bus, mosquitto, mqtt, home, text
):
    (home / "retained.json").touch()
    mosquitto.retain({f"{DOOR}/walk": text})
    with delivering(mqtt=mqtt, cameras=CAMERAS):
        emit(bus, walk("Ada"))
        shows(mosquitto, f"{DOOR}/person", "Ada")
