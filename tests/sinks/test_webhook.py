import pytest

from gaitstream.bus.outbox import emit
from gaitstream.bus.snapshot import snapshot
from gaitstream.errors import SetupError
from gaitstream.events import camera_event, erased_event
from gaitstream.gallery import history
from gaitstream.gallery.store import Gallery
from gaitstream.settings.sinks import SinkSettings
from gaitstream.sinks.sink import Filter
from tests.support.needs import wait_for
from tests.support.sinks import SECRET, receiving, walk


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
