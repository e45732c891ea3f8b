"""Events, pictures and health, through a real Redis."""

from base64 import b64decode
from contextlib import ExitStack, contextmanager
from itertools import islice

from gaitstream.bus import preview
from gaitstream.bus.outbox import emit
from tests.support import made
from tests.support.needs import free_port, wait_for
from tests.support.sinks import walk
from tests.web import rig


@contextmanager
def listening(api, after=None):
    """Yield the place that the stream starts from, and its events."""
    headers = {"Last-Event-ID": after} if after else {}
    with api.stream("GET", "/api/events", headers=headers) as response:
        messages = rig.messages(response)
        yield next(messages)["id"], messages


def emitted(bus, number):
    events = [walk(f"line\nbreak {n}") for n in range(number)]
    for event in events:
        emit(bus, event)
    return [event.model_dump(mode="json") for event in events]


def take(messages, number):
    return [message["data"] for message in islice(messages, number)]


def test_events_start_from_now_and_resume_with_none_lost_or_doubled(live_api, bus):
    emitted(bus, 2)
    with listening(live_api) as (start, _):
        pass
    missed = emitted(bus, 250)
    with listening(live_api, start) as (_, messages):
        assert take(messages, 9) == missed[:9]
        tenth = next(messages)["id"]
    with listening(live_api, tenth) as (_, messages):
        later = emitted(bus, 1)
        assert take(messages, 241) == missed[10:] + later


def test_a_stream_ends_with_redis_and_resumes_on_an_empty_one(live_api, bus, redis_server):
    with listening(live_api) as (_, messages):
        emitted(bus, 1)
        last = next(messages)["id"]
        redis_server.kill()
        assert list(messages) == []
    assert live_api.get("/api/events").status_code == 503
    redis_server.start(empty=True)
    fresh = emitted(bus, 2)
    with listening(live_api, last) as (_, messages):
        assert take(messages, 2) == fresh


def test_an_id_from_the_future_loses_no_event(live_api, bus):
    with listening(live_api, f"{10**18}-0") as (_, messages):
        fresh = emitted(bus, 1)
        assert take(messages, 1) == fresh
    assert live_api.get("/api/events", headers={"Last-Event-ID": "abc"}).status_code == 422


def test_many_listeners_hold_up_nobody_and_leave_no_connection(live_api, bus):
    with ExitStack() as stack:
        streams = [stack.enter_context(listening(live_api))[1] for _ in range(45)]
        assert live_api.get("/api/people").json() == []
        fresh = emitted(bus, 1)
        assert all(take(messages, 1) == fresh for messages in streams)
    wait_for(lambda: len(bus.redis.client_list()) <= 2)


def test_pictures_are_asked_for_only_while_someone_watches(live_api, bus):
    names = ["hall", "ward 2/#", "gate"]
    with rig.cameras(bus, {name: {"status": "up"} for name in names}):
        assert preview.watched(bus, names) == set()
        with live_api.stream("GET", "/api/live", params={"camera": names[:2]}) as response:
            messages, pictures = rig.messages(response), {}
            while len(pictures) < 2:
                picture = next(messages)["data"]
                pictures[picture["camera"]] = picture
            assert preview.watched(bus, names) == set(pictures) == set(names[:2])
        wait_for(lambda: not preview.watched(bus, names))
    assert b64decode(picture["jpeg"]).startswith(b"\xff\xd8")
    assert picture["tracks"] == [{"id": "track-1", "box": [256, 90, 384, 324]}]
    assert live_api.get("/api/live", params={"camera": list(range(17))}).status_code == 422


def test_status_and_metrics(live_api, bus, gallery):
    before_restart = rig.walked(gallery, camera="gate").model_dump(mode="json")
    with rig.cameras(bus, {"gate": {"status": "down", "reason": "no answer"}}):
        wait_for(lambda: live_api.get("/api/status").json()["pipeline"]["cameras"])
        status = live_api.get("/api/status").json()
    assert not status["healthy"]
    assert status["pipeline"]["cameras"][0]["last_walk_at"] == before_restart["time"]
    assert "Camera gate is down: no answer." in str(status["problems"])
    assert "gaitstream_backlog_messages 0" in live_api.get("/metrics").text


def test_with_no_redis_it_says_so(api):
    status = api.get("/api/status").json()
    assert (status["healthy"], status["pipeline"]) == (False, None)
    assert "gaitstream run" in status["problems"][0]
    for route in ("/api/events", "/api/live?camera=hall", "/metrics"):
        answer = api.get(route)
        assert (answer.status_code, answer.json()["detail"]) == (503, status["problems"][0])


def test_with_redis_down_a_change_is_saved_with_a_warning_and_no_password(gallery):
    person_id = made.enrolled(gallery, "one", 1)
    with rig.serving(**{"redis.url": f"redis://:hush@127.0.0.1:{free_port()}"}) as api:
        changed = api.patch(f"/api/people/{person_id}", json={"name": "two"})
        assert changed.json()["person"]["name"] == "two"
        assert "Cannot reach Redis" in changed.json()["warning"]
        assert "hush" not in changed.text + api.get("/api/status").text
