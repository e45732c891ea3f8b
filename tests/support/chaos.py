"""Walks through real workers and real servers that are killed, failed over and cut off.

A subscriber reads throughout. Each track should give it one final event, with the verdict that
the same walk got in an undisturbed run.
"""

import random
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gaitstream.bus.connection import BUS_ERRORS, TIMEOUT_S, Bus, connect
from gaitstream.bus.models import publish_model
from gaitstream.bus.outage import Outage
from gaitstream.bus.queue import Producer
from gaitstream.bus.snapshot import snapshot
from gaitstream.bus.subscriber import OLDEST, Subscription
from gaitstream.events import WalkData, WalkEvent
from gaitstream.settings.load import load_settings
from gaitstream.settings.root import Settings
from tests.support.redis_server import RedisServer
from tests.support.redis_topologies import Link, cluster, sentinel_group
from tests.support.traffic import model_of, sighting_of, walk_of
from tests.support.worker_pool import WorkerPool

ENROLLED = 6
WALKERS = 12
"""Half are strangers. Tracks take their walks from these in turn."""
QUEUE_SIZE = 200
"""Small, so that sending goes on through every fault."""
RECLAIM_S = 2
SYNCED = "appendfsync always"
STALL_S = 90
"""With no progress for this long, the trial gives up."""

Fault = Callable[[WorkerPool], bool]
"""Returns whether it could strike yet."""


@dataclass
class Trial:
    """A broker, its workers' ways to it, and what will be done to them."""

    url: str
    worker_urls: list[str]
    faults: list[Fault] = field(default_factory=list)


@dataclass
class Result:
    walks: int
    events: list[WalkEvent]
    state: Any
    log: str

    @property
    def finals(self) -> list[WalkData]:
        return [event.data for event in self.events if event.type == "gaitstream.walk.ended"]

    @property
    def lost(self) -> int:
        return self.walks - len({final.track for final in self.finals})

    @property
    def doubled(self) -> int:
        return sum(count - 1 for count in Counter(event.id for event in self.events).values())

    def changed(self, undisturbed: "Result") -> int:
        expected = {int(final.track) % WALKERS: _verdict(final) for final in undisturbed.finals}
        return sum(_verdict(final) != expected[int(final.track) % WALKERS] for final in self.finals)


def _verdict(final: WalkData) -> tuple[object, ...]:
    return final.person, final.reason, final.score, final.candidates, final.cycles


def kill_a_busy_worker(pool: WorkerPool) -> bool:
    if busy := pool.busy():
        victim = random.choice(busy)
        victim.kill()
        victim.wait()
    return bool(busy)


def _always(action: Callable[[], object]) -> Fault:
    return lambda _: action() or True  # type: ignore[return-value]


def _among_kills(kills: int, others: list[Fault]) -> list[Fault]:
    faults: list[Fault] = [kill_a_busy_worker] * kills
    for index, fault in enumerate(others, 1):
        faults.insert(index * len(faults) // (len(others) + 1), fault)
    return faults


@contextmanager
def one_server(folder: Path, workers: int, kills: int = 0, restarts: int = 0) -> Iterator[Trial]:
    with RedisServer(folder, SYNCED) as server:
        faults = _among_kills(kills, [_always(server.restart)] * restarts)
        yield Trial(server.url, [server.url] * workers, faults)


@contextmanager
def sentinel_failover(folder: Path, workers: int, kills: int = 0) -> Iterator[Trial]:
    with sentinel_group(folder, SYNCED) as (url, master):
        yield Trial(url, [url] * workers, _among_kills(kills, [_always(master.kill)]))


@contextmanager
def cluster_restart(folder: Path, workers: int, kills: int = 0) -> Iterator[Trial]:
    with cluster(folder, SYNCED) as (url, owner):
        yield Trial(url, [url] * workers, _among_kills(kills, [_always(owner.restart)]))


@contextmanager
def worker_cut_off(folder: Path, workers: int) -> Iterator[Trial]:
    """The first worker loses its link while it holds messages, for longer than its timeout."""
    with RedisServer(folder, SYNCED) as server, Link(server) as link:

        def cut(_: WorkerPool) -> bool:
            link.cut_after = b"GSMS"  # The start of a message.
            if link.whole.is_set():
                return False
            time.sleep(TIMEOUT_S + 1)
            link.cut_after = None
            link.whole.set()
            return True

        yield Trial(server.url, [link.url] + [server.url] * (workers - 1), [cut])


def run_trial(trial: Trial, walks: int, folder: Path) -> Result:
    settings = load_settings(flags={"redis.url": trial.url, "redis.queue_size": QUEUE_SIZE})
    log, done, gate = folder / "workers.log", threading.Event(), _Gate(walks, len(trial.faults))
    with ExitStack() as stack:
        bus = stack.enter_context(connect(settings))
        publish_model(bus, model_of(ENROLLED))
        pool = WorkerPool(bus, trial.worker_urls, log, GAITSTREAM_REDIS_RECLAIM_S=str(RECLAIM_S))
        stack.enter_context(pool).wait_until_ready()
        threads = stack.enter_context(ThreadPoolExecutor())
        stack.callback(done.set)
        heard = threads.submit(_listen, bus, done)
        sending = threads.submit(_send, bus, settings, walks, gate, done)
        for number, fault in enumerate(trial.faults, 1):
            _until(lambda: gate.is_due(number) and fault(pool), pool, gate)  # noqa: B023
            gate.struck = number
        _until(lambda: sending.done() and _drained(bus), pool, gate)
        done.set()
        sending.result()
        return Result(walks, heard.result(), snapshot(bus), log.read_text())


class _Gate:
    """Spreads the faults over the walks, and slows sending down when they lag behind."""

    def __init__(self, walks: int, faults: int) -> None:
        self.sent = self.struck = 0
        self._faults = faults
        self._stride = walks / (faults + 2)

    def is_due(self, fault: int) -> bool:
        return self.sent >= fault * self._stride

    def pause_s(self) -> float:
        return 0.1 * (self.struck < self._faults and self.is_due(self.struck + 2))


def _send(bus: Bus, settings: Settings, walks: int, gate: _Gate, done: threading.Event) -> None:
    outage = Outage("The benchmark", done)
    with Producer(bus, settings) as producer:
        for track in range(walks):
            for sequence, seconds in enumerate((2.5, 3.5)):
                walk = walk_of(track % WALKERS, seconds=seconds)
                sighting = sighting_of(str(track), sequence, last=sequence == 1, walk=walk)
                while not done.is_set():
                    with outage:
                        producer.send(sighting, wait=True, stop=done)
                        break
            gate.sent += 1
            done.wait(gate.pause_s())


def _listen(bus: Bus, done: threading.Event) -> list[WalkEvent]:
    """Return each entry once. An event that was emitted twice is in two entries."""
    subscription, outage = Subscription(bus, None, OLDEST), Outage("The benchmark", done)
    heard: list[Any] = []
    while True:
        closing = done.is_set()
        deliveries = []
        with outage:
            deliveries = subscription.read(wait=not closing)
        heard += [delivery.event for delivery in deliveries]
        if closing and not deliveries:
            return heard


def _drained(bus: Bus) -> bool:
    with suppress(*BUS_ERRORS):
        return not bus.redis.xlen(bus.keys.cycles)
    return False


def _until(condition: Callable[[], bool], pool: WorkerPool, gate: _Gate) -> None:
    sent, since = gate.sent, time.monotonic()
    while not condition():
        pool.revive()
        if gate.sent != sent:
            sent, since = gate.sent, time.monotonic()
        if time.monotonic() - since > STALL_S:
            raise TimeoutError(f"stalled after {sent} walks and {gate.struck} faults")
        time.sleep(0.02)


def measure(walks: int, arrange: Callable[..., Any], **options: int) -> Result:
    with tempfile.TemporaryDirectory() as folder, arrange(Path(folder), **options) as trial:
        return run_trial(trial, walks, Path(folder))
