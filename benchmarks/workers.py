"""What recognition workers cost through a real Redis: throughput, scaling, memory and delay.

The people are generated. The server keeps an append-only file, synced each second.
"""

import argparse
import random
import re
import signal
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from gaitstream.bus.connection import Bus, connect
from gaitstream.bus.gei import encode_gei
from gaitstream.bus.messages import encode_sighting
from gaitstream.bus.models import NamedModel, publish_model
from gaitstream.events import parse_event
from gaitstream.settings.load import load_settings
from tests.support.needs import wait_for
from tests.support.redis_server import RedisServer
from tests.support.traffic import model_of, sighting_of, walk_of
from tests.support.worker_pool import WorkerPool

TRACK_S = (1.8, 2.9, 4.0, 4.0)
"""A track's length at each of its messages: three cycles, one by one, and then its end."""
PROBES = 16

Message = tuple[str, int, bytes, bytes]


@dataclass(frozen=True)
class Rig:
    bus: Bus
    server: RedisServer
    pool: WorkerPool

    def send(self, message: Message) -> None:
        self.bus.script("send", 10**9, 0, self.bus.origin, *message)

    def cpu_s(self) -> tuple[float, float]:
        """Return the CPU time of the workers together, and of the server."""
        processes = (self.server.process, *self.pool.processes)
        server, *workers = (sum(psutil.Process(p.pid).cpu_times()[:2]) for p in processes)
        return sum(workers), server

    def drain(self) -> None:
        wait_for(lambda: not self.bus.redis.xlen(self.bus.keys.cycles), 600)


@contextmanager
def rig_for(model: NamedModel, workers: int) -> Iterator[Rig]:
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(Path(folder), "appendfsync everysec") as server,
        connect(load_settings(flags={"redis.url": server.url})) as bus,
        WorkerPool(bus, [server.url] * workers, Path(folder, "log")) as pool,
    ):
        publish_model(bus, model)
        pool.wait_until_ready()
        yield Rig(bus, server, pool)


def messages_for(tracks: int) -> list[Message]:
    messages = []
    for track in range(tracks):
        for sequence, seconds in enumerate(TRACK_S):
            walk = walk_of(track % PROBES, seconds=seconds)
            last = sequence == len(TRACK_S) - 1
            sighting = sighting_of(str(track), sequence, last=last, walk=walk)
            messages.append((sighting.track, sequence, encode_sighting(sighting), encode_gei(walk)))
    return messages


@dataclass(frozen=True)
class Throughput:
    per_s: float
    worker_ms: float
    server_ms: float
    peak_mb: float
    queued_kb: float


def throughput(model: NamedModel, workers: int, messages: Sequence[Message]) -> Throughput:
    """Fill the queue while the workers are paused, then time them as they empty it."""
    with rig_for(model, workers) as rig:
        for process in rig.pool.processes:
            process.send_signal(signal.SIGSTOP)
        cpu_before, memory_before = rig.cpu_s(), rig.bus.redis.info("memory")["used_memory"]
        for message in messages:
            rig.send(message)
        queued = rig.bus.redis.info("memory")["used_memory"] - memory_before
        started = time.perf_counter()
        for process in rig.pool.processes:
            process.send_signal(signal.SIGCONT)
        rig.drain()
        per_s = len(messages) / (time.perf_counter() - started)
        worker_ms, server_ms = np.subtract(rig.cpu_s(), cpu_before) * 1000 / len(messages)
        peak_mb = max(_peak_mb(process.pid) for process in rig.pool.processes)
        assert not rig.bus.redis.xlen(rig.bus.keys.aside), "messages failed"
        return Throughput(per_s, worker_ms, server_ms, peak_mb, queued / 1000 / len(messages))


def _peak_mb(pid: int) -> float:
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    assert found, "the peak is read from Linux's /proc"
    return int(found[1]) * 1024 / 1e6


def delays_ms(model: NamedModel, per_s: float, messages: Sequence[Message]) -> list[float]:
    """Send at random moments to one worker. Return the time from each last message to its event."""
    rng, sent_ms = random.Random(0), {}
    with rig_for(model, 1) as rig:
        due = time.time()
        for message in messages:
            due += rng.expovariate(per_s)
            time.sleep(max(due - time.time(), 0))
            sent_ms[message[0]] = time.time() * 1000
            rig.send(message)
        rig.drain()
        delays = []
        for id_, fields in rig.bus.redis.xrange(rig.bus.keys.events):
            event = parse_event(fields[b"event"])
            if event.type == "gaitstream.walk.ended":
                # An id holds the server's time, rounded down to a millisecond.
                delays.append(int(id_.partition(b"-")[0]) + 1 - sent_ms[event.data.track])
        return delays


def main(quick: bool) -> None:
    people, tracks = (12, 150) if quick else (123, 1500)
    combined, messages = model_of(people, takes=4), messages_for(tracks)
    paper = model_of(people, takes=4, method="golden-ratio")
    rows = {
        "`combined`, 1 worker": (one := throughput(combined, 1, messages)),
        "`combined`, 2 workers": throughput(combined, 2, messages),
        "`golden-ratio`, 1 worker": throughput(paper, 1, messages[: len(messages) // 4]),
    }
    print(
        f"| {people} people | Messages/s | Against the first row | Worker CPU, ms a message "
        "| Redis CPU, ms a message | Peak MB of a worker |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    for label, row in rows.items():
        print(
            f"| {label} | {row.per_s:.0f} | {row.per_s / one.per_s:.2f}x | {row.worker_ms:.2f} "
            f"| {row.server_ms:.2f} | {row.peak_mb:.0f} |"
        )
    median, p99 = np.percentile(delays_ms(combined, one.per_s / 2, messages), [50, 99])
    print(
        f"\nFrom the queue to the event, with one worker at half load ({one.per_s / 2:.0f} "
        f"messages/s): median {median:.0f} ms, 99th percentile {p99:.0f} ms. "
        f"A queued message takes {one.queued_kb:.0f} kB in Redis."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    main(parser.parse_args().quick)
