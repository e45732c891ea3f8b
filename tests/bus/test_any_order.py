"""Whatever order things go wrong in, each walk gets exactly one final event."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gaitstream.bus import aside
from gaitstream.bus.models import publish_model
from tests.support.site import Site
from tests.support.traffic import events_in, model_of

ACTIONS = ("send", "resend", "take", "settle", "die", "set aside", "replay", "sweep", "new model")
STEPS = st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 2)), min_size=10, max_size=50)
LAST = 2


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(STEPS)
def test_each_track_ends_once_whatever_happens(bus, steps):
    bus.redis.flushall()
    site = Site(bus)
    sent, held = {}, []
    for action, choice in [("send", 0), *steps]:
        track = str(choice)
        if action == "send" or (action == "resend" and track in sent):
            sent[track] = min(sent.get(track, -1) + (action == "send"), LAST)
            site.send(track, sent[track], last=sent[track] == LAST)
        elif action == "take":
            held += [(message, site.model) for message in site.take(track)]
        elif action == "settle" and held:
            message, model = held.pop(choice % len(held))
            assert site.settle([message], model) == (model is site.model)
        elif action == "set aside" and held:
            site.consumer().set_aside(held.pop()[0], "failed")
        elif action == "die" and held:
            site.abandon()
        elif action == "replay":
            aside.replay(site.bus)
        elif action == "sweep":
            site.fall_silent()
            site.sweep()
        elif action == "new model":
            site.model = model_of(generation=site.model.generation + 1)
            publish_model(bus, site.model)
        assert site.queue["backlog"] >= site.queue["pending"]

    site.settle(site.take())
    while site.queue["backlog"] or site.reasons or bus.redis.exists(bus.keys.open):
        site.abandon()
        aside.replay(site.bus)
        site.fall_silent()
        site.sweep()
        site.settle(site.take())

    for track in sent:
        kinds = [event.type.split(".")[-1] for event in events_in(bus) if event.data.track == track]
        assert kinds in (["ended"], ["identified", "ended"])
    assert not bus.redis.exists(bus.keys.latest)
