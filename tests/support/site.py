"""The queue driven by hand, one step at a time, with no waiting on clocks."""

import threading
from dataclasses import replace

from gaitstream.bus.consumer import Consumer, Outcome
from gaitstream.bus.keys import GROUP
from gaitstream.bus.messages import decode_sighting
from gaitstream.bus.models import publish_model
from gaitstream.bus.queue import Producer
from gaitstream.bus.snapshot import snapshot
from gaitstream.recognition.verdict import Verdict
from gaitstream.settings.load import load_settings
from gaitstream.workers.recognize import Worker
from gaitstream.workers.verdicts import walk_event
from tests.support.traffic import events_in, model_of, sighting_of

SURE = Verdict("id-0", None, (), 9.0, 1.0, True, 1, (1,))
HOUR_MS = 3_600_000


class Site:
    def __init__(self, bus, **redis_settings):
        self.settings = load_settings(flags={f"redis.{k}": v for k, v in redis_settings.items()})
        self.bus = replace(bus, settings=self.settings.redis)
        self.redis, self.keys = bus.redis, bus.keys
        self.producer = Producer(self.bus, self.settings)
        self.producer.close()  # It sends no keep-alive, as if its process had died.
        self.model = model_of()
        publish_model(bus, self.model)

    def send(self, track, sequence=0, *, last=True, wait=False):
        return self.producer.send(sighting_of(track, sequence, last=last), wait)

    def send_bytes(self, track, payload, sequence=0):
        self.bus.script("send", 10**6, 0, self.bus.origin, track, sequence, payload)

    def consumer(self, name="one"):
        return Consumer(self.bus, self.settings, name)

    def take(self, name="one"):
        return self.consumer(name).take(self.model.version)

    def settle(self, messages, model=None):
        """Settle as a worker would that is sure of every walker."""
        model, outcomes = model or self.model, []
        for message in messages:
            sighting = decode_sighting(message.payload)
            last = sighting.last or message.final
            kind = "ended" if last else "identified"
            event = walk_event(kind, sighting, SURE, model.names, model.version)
            outcomes.append(Outcome.of(message, last, event))
        return self.consumer().settle(model.version, outcomes)

    def worker(self):
        return Worker(self.settings, self.bus, threading.Event())

    def work(self, worker=None):
        """Let a real worker do all that it can."""
        worker = worker or self.worker()
        while worker.step() or (self.queue["backlog"] > self.queue["pending"] and worker.step()):
            pass

    def abandon(self):
        """Make every pending message look an hour old, as if its worker had died."""
        for held in self.redis.xpending_range(self.keys.cycles, GROUP, "-", "+", 1000):
            claim = (self.keys.cycles, GROUP, held["consumer"], 0, [held["message_id"]])
            self.redis.xclaim(*claim, idle=HOUR_MS, justid=True)

    def fall_silent(self):
        """Make every open track look an hour old."""
        for key in self.redis.zrange(self.keys.open, 0, -1):
            self.redis.zincrby(self.keys.open, -HOUR_MS, key)

    def sweep(self):
        """Run the upkeep as if it had been running without a break for an hour."""
        now_ms = self.redis.time()[0] * 1000
        times = {"tidied_at": now_ms, "steady_since": now_ms - HOUR_MS}
        self.redis.hset(self.keys.counts, mapping=times)
        self.consumer().tidy()

    @property
    def event_ids(self):
        return [event.id for event in events_in(self.bus)]

    @property
    def queue(self):
        """The totals, checked to add up."""
        queue = snapshot(self.bus)["queue"]
        parts = ("processed", "dropped", "set_aside", "backlog")
        assert queue["produced"] == sum(queue[part] for part in parts), queue
        return queue

    @property
    def reasons(self):
        return [fields[b"reason"].decode() for _, fields in self.redis.xrange(self.keys.aside)]
