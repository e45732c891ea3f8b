"""Processes that each extract one file at a time, and report as they go."""

import multiprocessing
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue

from gaitstream.errors import InputError
from gaitstream.extraction.pipeline import extract
from gaitstream.extraction.tally import Tally
from gaitstream.gait.sighting import Sighting
from gaitstream.settings.root import Settings
from gaitstream.video.source import Source

PROGRESS_S = 0.2
"""Between reports of progress, and between looks at `stop`."""

_SPAWN = multiprocessing.get_context("spawn")  # The caller may have threads, so never fork.


@dataclass(frozen=True, slots=True)
class Finished:
    """The last report on a source."""

    tally: Tally
    error: InputError | None


Reports = Generator[tuple[int, Sighting | Finished], None, None]
Advance = Callable[[int, float], None]
"""Is told a source's index and the share of it that is done."""


def report_on(
    source: Source, settings: Settings, stop: threading.Event, tell: Callable[[float], None]
) -> Iterator[Sighting | Finished]:
    """Extract one source in this process. `tell` is given the share that is done."""
    tally = Tally()
    told_s = time.monotonic()

    def observe(*_: object) -> None:
        nonlocal told_s
        if time.monotonic() - told_s > PROGRESS_S:
            told_s = time.monotonic()
            tell(tally.reading.done)

    try:
        yield from extract(source, settings, stop=stop, observer=observe, tally=tally)
    except InputError as error:
        yield Finished(tally, error)
    else:
        yield Finished(tally, None)


def reports_from_pool(
    sources: Sequence[Source],
    settings: Settings,
    stop: threading.Event,
    advance: Advance,
    size: int,
) -> Reports:
    """Extract on `size` processes. One that dies costs its own file and no other."""
    waiting = deque(range(len(sources)))
    busy: dict[Connection, _Worker] = {}
    idle: list[_Worker] = []
    try:
        while busy or (waiting and not stop.is_set()):
            while waiting and len(busy) < size and not stop.is_set():
                worker = idle.pop() if idle else _Worker(settings)
                busy[worker.pipe] = worker
                worker.begin(waiting[0], sources[waiting.popleft()])
            ready = wait(list(busy), PROGRESS_S)
            for worker in list(busy.values()):
                if stop.is_set():
                    worker.wind_up()
                if worker.pipe not in ready:
                    continue
                report = worker.receive()
                if isinstance(report, float):
                    advance(worker.index, report)
                    continue
                if isinstance(report, Finished):
                    del busy[worker.pipe]
                    idle += [] if worker.pipe.closed else [worker]
                yield worker.index, report
    finally:
        for worker in (*busy.values(), *idle):
            worker.end()


class _Worker:
    def __init__(self, settings: Settings) -> None:
        self.pipe, far_end = _SPAWN.Pipe()
        self._process = _SPAWN.Process(target=_work, args=(far_end, settings), daemon=True)
        self._process.start()
        far_end.close()
        self._stopping = False

    def begin(self, index: int, source: Source) -> None:
        self.index, self._source = index, source
        with suppress(OSError):  # If it has died, `receive` says so.
            self.pipe.send(source)

    def wind_up(self) -> None:
        """Have it end its tracks and report as usual."""
        if not self._stopping:
            self._stopping = True
            with suppress(OSError):
                self.pipe.send(None)

    def receive(self) -> Sighting | Finished | float:
        try:
            report: Sighting | Finished | float = self.pipe.recv()
        except (EOFError, OSError):
            self.end()
            problem = (
                f"Cannot read {self._source}: its process ended with {self._process.exitcode}."
            )
            return Finished(Tally(), InputError(problem))
        return report

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _work(pipe: Connection, settings: Settings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    stop = threading.Event()
    sources: SimpleQueue[Source | None] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, ConnectionError):  # The parent has gone.
            while source := pipe.recv():
                sources.put(source)
        stop.set()
        sources.put(None)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(ConnectionError):
        while source := sources.get():
            for report in report_on(source, settings, stop, pipe.send):
                pipe.send(report)
