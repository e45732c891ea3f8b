"""Devices and blueprints, in Home Assistant's own code."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import yaml

from gaitstream.bus.outbox import emit
from gaitstream.enrolment.erasure import forget
from gaitstream.events import camera_event
from gaitstream.gallery import people
from gaitstream.settings.root import Settings
from gaitstream.timing import repeating
from tests.support import traffic
from tests.support.home_assistant import home_assistant
from tests.support.needs import wait_for
from tests.support.sinks import missed, walk

ADA = "Ada {{ 7 * 7 }}"
LINE = {"from": [0.5, 0], "to": [0.5, 1], "inside": [0.9, 0.5]}


def blueprint(name, label, variables, **inputs):
    data = {"by": label} | {key: f"{{{{ {key} }}}}" for key in variables}
    given = inputs | {"actions": [{"event": "told", "event_data": data}]}
    return {"alias": label, "use_blueprint": {"path": f"{name}.yaml", "input": given}}


def automations():
    earlier, later = (f"{datetime.now(UTC) + timedelta(hours=h):%H:%M:%S}" for h in (-2, 2))
    greeting = {"variables": ["person", "camera"], "cameras": ["event.door_recognised"]}
    night = {"variables": ["verdict", "reason"], "cameras": ["event.door_pass"]}
    down = {"cameras": ["sensor.door_status"], "patience": {"seconds": 0.2}}
    example = yaml.safe_load(
        (Path(__file__).parents[2] / "examples/home-assistant.yaml").read_text()
    )
    example["actions"] = [
        {"event": "told", "event_data": {"by": "example", **example["actions"][0]["data"]}}
    ]
    return [
        example,
        blueprint("greeting", "everyone", **greeting),
        blueprint("greeting", "only Bo", **greeting, people=["Bo"]),
        blueprint("stranger-at-night", "night", **night, after=earlier, before=later),
        blueprint("stranger-at-night", "day", **night, after=later, before=earlier),
        blueprint("camera-down", "down", ["camera", "status"], **down),
    ]


def test_a_day_at_a_door(delivering, bus, gallery, mosquitto, mqtt, redis_url, tmp_path):
    people.add(gallery, "p1", ADA)
    people.add(gallery, "p2", "Bo")
    camera = {"source": "rtsp://127.0.0.1/door", "lines": {"step": LINE}}
    site = {"mqtt": mqtt, "cameras": {"door": camera}, "redis": {"url": redis_url}}

    def told(by):
        return [[*each.values()][1:] for each in core.each("told") if each["by"] == by]

    def beating():
        return repeating(lambda: traffic.beat(bus, "camera", "door", {"status": "up"}), 1)

    with home_assistant(tmp_path, mosquitto.port, automations()) as core, beating():
        with delivering(**site):
            core.reaches("sensor.door_status", "up")
            for entity in ("event.door_pass", "event.door_recognised"):
                core.reaches(entity, "unknown")
            for event in (
                walk(ADA, kind="identified", track="t"),
                walk(ADA, track="t", crossed={"step": "in"}),
                walk("Bo", person_id="p2", crossed={"step": "in"}),
                last := walk("Bo", person_id="p2", crossed={"step": "out"}),
                walk(None),
                missed(),
            ):
                emit(bus, event)
            wait_for(lambda: len(told("night")) == 2)
            core.reaches("device_tracker.bo", "not_home")
            core.reaches("sensor.bo_where", "door")
            core.reaches("sensor.bo_last_seen", last.time.isoformat(timespec="seconds"))
            core.reaches("device_tracker.ada_7_7", "home")
            emit(bus, camera_event("door", "down"))
            wait_for(lambda: told("down")[-1:] == [["door", "down"]])
        wait_for(lambda: told("down")[-1] == ["door", "unavailable"])
        with delivering(**site):
            core.reaches("sensor.door_status", "up")
        assert forget(gallery, Settings(**site), "p2") is None
        for entity in ("device_tracker.bo", "sensor.bo_where", "sensor.bo_last_seen"):
            core.reaches(entity, None)

    assert core.each("complaint") == []
    assert told("everyone") == [[ADA, "door"], ["Bo", "door"], ["Bo", "door"]]
    assert (len(told("only Bo")), len(told("example"))) == (2, 3)
    assert told("night") == [["unknown", "no_match"], ["missed", "too_small"]]
    assert told("day") == []
    assert [each["state"] for each in core.changes("device_tracker.ada_7_7")][-1] == "home"
    shown = {
        (c["state"], c["attributes"].get("person_id"))
        for c in core.changes("sensor.door_last_person")
    }
    assert shown - {("unknown", None), ("unavailable", None)} == {(ADA, "p1"), ("Bo", "p2")}
