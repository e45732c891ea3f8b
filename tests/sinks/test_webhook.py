import math
import ssl
import time
from contextlib import closing
from email.utils import formatdate

import pytest

from gaitstream.bus.outbox import emit
from gaitstream.bus.snapshot import snapshot
from gaitstream.errors import SetupError
from gaitstream.events import camera_event, erased_event
from gaitstream.gallery import history
from gaitstream.gallery.store import Gallery
from gaitstream.settings.sinks import SinkSettings, WebhookSettings
from gaitstream.sinks import webhook
from gaitstream.sinks.sink import Filter, SinkError
from tests.support.certificates import self_signed
from tests.support.made import sighting
from tests.support.needs import wait_for
from tests.support.passages import from_recording, missed
from tests.support.sinks import SECRET, receiving, walk
from tests.video import servers


def hook(receiver, **more):
    return {"url": receiver.url, "secret": SECRET, **more}


def ids(receiver):
    return [event["id"] for event in receiver.events]


def test_a_new_webhook_starts_from_now_and_gets_no_near_misses(delivering, bus, receiver):
    emit(bus, walk())
    with delivering(webhooks={"door": hook(receiver)}):
        emit(bus, new := walk("<b>=O'Neil/#+ Zoë"))
        wait_for(lambda: receiver.events)
    assert receiver.attempts == ids(receiver) == [new.id]
    assert receiver.events[0]["data"]["person"] == "<b>=O'Neil/#+ Zoë"
    assert "candidates" not in receiver.events[0]["data"]


def test_a_dead_webhook_holds_up_nothing_and_misses_nothing(delivering, bus, receiver):
    receiver.status = 503
    sent = [walk(None) for _ in range(5)]
    with receiving() as healthy:
        webhooks = {"dead": hook(receiver), "healthy": hook(healthy)}
        with delivering(webhooks=webhooks):
            for event in sent[:3]:
                emit(bus, event)
            wait_for(lambda: len(healthy.events) == 3 and len(receiver.attempts) >= 2)
            wait_for(lambda: "webhook:dead: it answered 503" in str(snapshot(bus)))
        assert set(receiver.attempts) == {sent[0].id}
        for event in sent[3:]:
            emit(bus, event)
        receiver.status = 200
        with delivering(webhooks=webhooks):
            wait_for(lambda: len(receiver.events) == len(healthy.events) == 5)
    assert ids(receiver) == ids(healthy) == [event.id for event in sent]
    with Gallery.open() as gallery:
        assert len(history.page(gallery).events) == 5


def test_events_after_redis_was_emptied_arrive(delivering, bus, redis_server, receiver):
    webhooks = {"door": hook(receiver)}
    with delivering(webhooks=webhooks):
        wait_for(lambda: bus.redis.exists(bus.keys.model))
        redis_server.restart(empty=True)
        emit(bus, first := walk())
        wait_for(lambda: receiver.events)
    redis_server.restart(empty=True)
    emit(bus, second := walk())
    with delivering(webhooks=webhooks):
        wait_for(lambda: len(receiver.events) == 2)
    assert ids(receiver) == [first.id, second.id]


def test_an_event_erased_while_it_waits_is_not_sent(delivering, bus, receiver):
    receiver.status = 500
    with delivering(webhooks={"door": hook(receiver)}):
        emit(bus, walk())
        wait_for(lambda: receiver.attempts)
        bus.redis.xtrim(bus.keys.events, 0, approximate=False)
        emit(bus, erased := erased_event("p1"))
        wait_for(lambda: erased.id in receiver.attempts)
        receiver.status = 200
        wait_for(lambda: receiver.events)
    assert ids(receiver) == [erased.id]


def post(url, **more):
    with closing(webhook.Webhook(WebhookSettings(url=url, secret=SECRET, **more))) as sink:
        sink.check()


@pytest.mark.parametrize(
    ("status", "retry_after", "pause_s"),
    [
        (429, lambda: "90", 90),
        (503, lambda: formatdate(time.time() + 600, usegmt=True), 600),
        (503, lambda: formatdate(0, usegmt=True), 0),
        (503, lambda: "9" * 400, 3600),
        (410, lambda: "1", math.inf),
    ],
)
def test_a_receiver_can_ask_for_a_pause(receiver, status, retry_after, pause_s):
    receiver.status, receiver.headers = status, {"retry-after": retry_after()}
    with pytest.raises(SinkError) as raised:
        post(receiver.url)
    assert raised.value.retry_after_s == pytest.approx(pause_s, abs=30)


def test_after_410_events_wait_for_a_restart(delivering, bus, receiver):
    receiver.status = 410
    with delivering(webhooks={"door": hook(receiver)}):
        emit(bus, event := walk())
        wait_for(lambda: "asks for no more events" in str(snapshot(bus)))
    assert len(receiver.attempts) == 1
    receiver.status = 200
    with delivering(webhooks={"door": hook(receiver)}):
        wait_for(lambda: ids(receiver) == [event.id])


@pytest.mark.parametrize("head", [b"HTTP/1.1 200 OK\r\nslow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_the_time_limit_is_for_the_whole_request(monkeypatch, head):
    def trickle(request, send, closed):
        send(head)
        while not closed.wait(0.05):
            send(b".")

    monkeypatch.setattr(webhook, "TIMEOUT_S", 1.5)
    with servers.serving(trickle) as server:
        if head.endswith(b"\n"):
            post(f"http://{server.host}")  # It has said yes, however long it goes on.
        else:
            with pytest.raises(SinkError, match="did not answer within"):
                post(f"http://{server.host}")


def test_the_systems_authorities_are_trusted_or_else_the_ca_file(tmp_path, monkeypatch):
    certificate = self_signed(tmp_path / "receiver")
    with receiving(certificate) as receiver:
        with pytest.raises(SinkError, match="ca_file"):
            post(receiver.url)
        post(receiver.url, ca_file=certificate.file)
        monkeypatch.setattr(
            ssl.SSLContext,
            "set_default_verify_paths",
            lambda context: context.load_verify_locations(certificate.file),
        )
        post(receiver.url)
    assert [event["type"] for event in receiver.events] == ["gaitstream.test"] * 2


def test_an_unset_secret_is_one_clear_error(delivering, receiver):
    webhooks = {"door": {"url": receiver.url, "secret_env": "NOT_SET_ANYWHERE"}}
    with (
        pytest.raises(SetupError, match=r"webhooks\.door: .* not set"),
        delivering(webhooks=webhooks),
    ):
        pass


@pytest.mark.parametrize(
    ("settings", "event", "admitted"),
    [
        ({}, walk(None, age_s=1e6), True),
        ({"cameras": "gate, door"}, walk(), True),
        ({"cameras": ["gate"]}, walk(), False),
        ({"cameras": ["gate"]}, camera_event("door", "down"), False),
        ({"types": ["gaitstream.walk.ended"]}, walk(), True),
        ({"types": "walk.ended"}, walk(kind="identified"), False),
        ({"known_only": True}, walk(), True),
        ({"known_only": True}, walk(None), False),
        ({"known_only": True}, camera_event("door", "down"), True),
        ({"max_age_s": 7200}, walk(age_s=7300), False),
        ({"max_age_s": 7200}, walk(), True),
        ({"max_age_s": 1e-9}, camera_event("door", "down"), True),
        ({"max_age_s": 1e-9, "cameras": ["gate"]}, erased_event("p1"), True),
    ],
)
def test_filters(settings, event, admitted):
    assert Filter(SinkSettings(**settings)).admits(event) is admitted


def test_known_only_passes_on_the_withdrawal_of_an_early_name():
    known = Filter(SinkSettings(known_only=True))
    assert known.admits(walk(kind="identified", track="t"))
    assert known.admits(walk(None, track="t"))
    assert not known.admits(walk(None, track="u"))


def test_near_misses_are_sent_on_request():
    assert "near miss" in Filter(SinkSettings(candidates=True)).payload(walk())


@pytest.mark.parametrize(
    ("options", "admitted"),
    [
        ({}, ["miss"]),
        ({"types": "walk.missed"}, ["miss"]),
        ({"types": "walk.ended"}, []),
        ({"known_only": True}, []),
        ({"recordings": True}, ["miss", "old"]),
    ],
)
def test_misses_and_old_recordings_follow_the_filters(options, admitted):
    events = {"miss": missed(), "old": missed(from_recording(sighting()))}
    admits = Filter(SinkSettings(**options)).admits
    assert [name for name, event in events.items() if admits(event)] == admitted
