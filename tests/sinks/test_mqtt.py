import json
import re
from pathlib import Path
from urllib.parse import unquote

import yaml
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import StrictUndefined, Template

from gaitstream.bus.outbox import emit
from gaitstream.events import camera_event, erased_event
from gaitstream.sinks.topics import level
from tests.support import made
from tests.support.command import running
from tests.support.needs import wait_for
from tests.support.passages import from_recording, missed
from tests.support.sinks import walk

NAME = "<b>=O'Neil/#+"


def events(heard):
    return [json.loads(text) for topic, text in heard if topic == "gaitstream/events"]


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_any_name_is_one_topic_level(name):
    assert not re.search(r"[/+#\x00-\x1f\x7f-\x9f\ufffe\uffff]", level(name))
    assert unquote(level(name)) == name


def test_events_last_person_and_discovery(delivering, bus, mosquitto, mqtt):
    with mosquitto.listening() as heard, delivering(mqtt=mqtt):
        emit(bus, camera_event("hall/#1", "up"))
        emit(bus, walk(NAME, camera="hall/#1"))
        wait_for(lambda: len(events(heard)) == 2)
        retained = mosquitto.retained()
    assert events(heard)[1]["data"]["person"] == NAME
    assert "near miss" not in str(heard)
    assert "gaitstream/people/<b>=O'Neil%2F%23%2B" in dict(heard)
    assert retained["gaitstream/cameras/hall%2F%231/person"] == NAME
    sensors = {topic: text for topic, text in retained.items() if "/sensor/" in topic}
    states = []
    for topic, text in sensors.items():
        assert re.fullmatch(r"homeassistant/sensor/[\w-]+/\w+/config", topic, re.ASCII)
        sensor = json.loads(text)
        assert retained[sensor["availability_topic"]] == "online"
        state = retained[sensor["state_topic"]]
        if "value_template" in sensor:
            assert sensor["json_attributes_topic"] == sensor["state_topic"]
            state = Template(sensor["value_template"]).render(value_json=json.loads(state))
        states.append(state)
    assert sorted(states) == [NAME, "up"]
    assert mosquitto.retained()["gaitstream/available"] == "offline"


def test_erasure_after_a_restart_clears_only_that_person(delivering, bus, mosquitto, mqtt):
    mqtt["types"] = ["walk.ended"]
    with delivering(mqtt=mqtt):
        emit(bus, walk(NAME, camera="door", person_id="p1"))
        emit(bus, walk("stays", camera="gate", person_id="p2"))
        wait_for(lambda: "stays" in mosquitto.retained().values())
    emit(bus, erased_event("p1"))
    with delivering(mqtt=mqtt):
        wait_for(lambda: NAME not in mosquitto.retained().values())
    retained = mosquitto.retained()
    assert "O'Neil" not in str(retained)
    assert retained["gaitstream/cameras/gate/person"] == "stays"


def test_a_broker_that_returns_misses_nothing(delivering, bus, mosquitto, mqtt):
    with delivering(mqtt=mqtt):
        wait_for(mosquitto.retained)
        mosquitto.stop()
        for camera in "abc":
            emit(bus, walk(camera=camera))
        mosquitto.start()
        wait_for(lambda: "gaitstream/cameras/c/person" in mosquitto.retained())
        expected = {"gaitstream/cameras/a/person": "walker-1", "gaitstream/available": "online"}
        assert expected.items() <= mosquitto.retained().items()


def test_the_last_will_follows_a_kill(redis_url, mosquitto):
    env = {
        "GAITSTREAM_REDIS_URL": redis_url,
        "GAITSTREAM_MQTT_HOST": "127.0.0.1",
        "GAITSTREAM_MQTT_PORT": str(mosquitto.port),
    }
    with mosquitto.listening() as heard, running("worker", "deliver", env=env) as worker:
        wait_for(lambda: heard)
        worker.kill()
        wait_for(lambda: len(heard) == 2)
    assert heard == [("gaitstream/available", "online"), ("gaitstream/available", "offline")]


def test_the_home_assistant_example_fires_for_named_walks_only(delivering, bus, mosquitto, mqtt):
    example = Path(__file__).parents[2] / "examples/home-assistant.yaml"
    automation = yaml.safe_load(example.read_text())
    with mosquitto.listening() as heard, delivering(mqtt=mqtt):
        for event in (walk(None), walk(kind="identified"), camera_event("door", "up"), walk(NAME)):
            emit(bus, event)
        wait_for(lambda: len(events(heard)) == 4)

    def render(template, text):
        trigger = {"payload_json": json.loads(text)}
        return Template(template, undefined=StrictUndefined).render(trigger=trigger).strip()

    messages = [
        render(automation["actions"][0]["data"]["message"], text)
        for topic, text in heard
        if topic == automation["triggers"][0]["topic"]
        and render(automation["conditions"][0]["value_template"], text) == "True"
    ]
    assert messages == [f"{NAME} walked past door."]


def test_misses_old_recordings_and_files_leave_the_devices_as_they_are(
    delivering, bus, mosquitto, mqtt, gallery
):
    mqtt["recordings"] = True
    cameras = {"hall": {"source": "rtsp://127.0.0.1:9/"}}
    old = made.event(gallery, seen=from_recording(made.sighting(camera="hall")))
    with mosquitto.listening() as heard, delivering(mqtt=mqtt, cameras=cameras):
        for event in (old, missed(made.sighting(camera="hall")), walk(camera="file")):
            emit(bus, event)
        wait_for(lambda: len(events(heard)) == 3)
    with mosquitto.listening() as again, delivering(mqtt=mqtt, cameras=cameras):
        wait_for(lambda: ("gaitstream/available", "online") in again)
    unwanted = "cameras/hall/walk|cameras/hall/person|homeassistant/.*file"
    assert [topic for topic, _ in heard + again if re.search(unwanted, topic)] == []
