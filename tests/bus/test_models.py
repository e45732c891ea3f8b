"""The model's way through Redis."""

import gc
import weakref

import pytest

from gaitstream.bus.models import (
    fetch_model,
    publish_model,
    published_gallery,
    published_version,
    withdraw_model,
)
from gaitstream.errors import SetupError
from gaitstream.workers import recognize
from gaitstream.workers.health import check_health
from tests.support.site import Site
from tests.support.traffic import finals_in, model_of


@pytest.fixture
def site(any_bus):
    return Site(any_bus)


def test_an_older_or_foreign_model_never_replaces_the_current_one(site):
    current = model_of(generation=10)
    assert publish_model(site.bus, current)
    assert not publish_model(site.bus, model_of(generation=9))
    with pytest.raises(SetupError, match="another gallery"):
        publish_model(site.bus, model_of(generation=11, gallery="other"))
    assert fetch_model(site.bus).version == current.version

    assert publish_model(site.bus, model_of(gallery="other"), replaces="gallery")
    assert published_gallery(site.bus) == ("other", 1)


def test_no_event_comes_from_a_model_that_was_withdrawn_in_mid_job(site, monkeypatch):
    judge = recognize.judge

    def judge_during_an_erasure(model, sightings):
        withdraw_model(site.bus, "gallery", 2)
        return judge(model, sightings)

    monkeypatch.setattr(recognize, "judge", judge_during_an_erasure)
    worker = site.worker()
    site.send("a")
    site.work(worker)
    assert (site.event_ids, site.queue["backlog"]) == ([], 1)
    assert not publish_model(site.bus, site.model)

    without_them = model_of(0, generation=2)
    publish_model(site.bus, without_them)
    site.work(worker)
    [final] = finals_in(site.bus)
    assert (final.model, final.candidates) == (without_them.version, ())


def test_an_idle_worker_lets_go_of_a_withdrawn_model(site, monkeypatch):
    fetched = []

    def fetch(bus):
        if model := fetch_model(bus):
            fetched.append(weakref.ref(model))
        return model

    monkeypatch.setattr(recognize, "fetch_model", fetch)
    worker = site.worker()
    site.work(worker)
    assert fetched[0]() is not None
    withdraw_model(site.bus, "gallery", 2)
    site.work(worker)
    gc.collect()
    assert fetched[0]() is None


def test_a_damaged_model_is_removed_with_its_reason_and_the_work_waits(site):
    payload = site.redis.hget(site.keys.model, "payload")
    site.redis.hset(site.keys.model, "payload", payload[:-1] + bytes([payload[-1] ^ 1]))
    worker = site.worker()
    site.send("a")
    site.work(worker)
    assert published_version(site.bus) is None
    assert "the arrays are damaged" in check_health(site.bus)["problems"][0]

    publish_model(site.bus, site.model)
    site.work(worker)
    assert site.event_ids == ["a-ended"]
    assert "model" not in str(check_health(site.bus)["problems"])


def test_a_model_from_a_later_release_is_left_for_the_workers_that_can_read_it(site, caplog):
    site.redis.hset(site.keys.model, "payload", b"GSMD\x02\x00anything")
    worker = site.worker()
    site.send("a")
    for _ in range(3):
        site.work(worker)
    assert published_version(site.bus) == site.model.version
    assert (site.queue["backlog"], site.queue["pending"]) == (1, 0)
    assert "upgrade gaitstream" in check_health(site.bus)["problems"][0]
    assert caplog.text.count("upgrade gaitstream") == 1
