"""`run FILES` ends only once its events are delivered, or says which are not."""

import threading

import pytest

from gaitstream.settings.root import Settings
from gaitstream.sinks.pump import DRAIN_S
from gaitstream.supervisor import delivery, pipeline
from tests.support.sinks import SECRET


@pytest.fixture
def run(enrolled, footage, receiver):
    def run_files(*names):
        hook = {"url": receiver.url, "secret": SECRET, "types": ["walk.ended"]}
        settings = Settings(redis={"url": "memory"}, webhooks={"log": hook})
        files = [str(footage / name) for name in names]
        return pipeline.run(files, settings, lambda _: None, threading.Event())

    return run_files


def test_a_slow_webhook_gets_every_event(run, receiver):
    receiver.delay_s = DRAIN_S / 3
    assert run(*["first"] * 6) == 0
    assert len(receiver.events) == 6


def test_a_dead_webhook_is_named_with_what_it_lacks(run, receiver, monkeypatch, caplog):
    monkeypatch.setattr(delivery, "STALLED_S", 3)
    receiver.status = 503
    assert run("first") == 1
    assert "Not delivered to webhook:log" in caplog.text
    assert "lost with the queue in memory" in caplog.text
