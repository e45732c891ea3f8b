"""Extract files a moment at a time, in this process or in several."""

import multiprocessing
import signal
import threading
import time
import traceback
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait

from gaitstream.collector import spare_the_start
from gaitstream.errors import SourceError
from gaitstream.extraction.extractor import Report
from gaitstream.extraction.pipeline import by_frame
from gaitstream.extraction.tally import Tally
from gaitstream.processes import end_with_parent
from gaitstream.settings.root import Settings
from gaitstream.video.source import Source

BATCH_S = 0.2
"""How long a job works before it hands over its reports and hears whether to stop."""


@dataclass(frozen=True, slots=True)
class Finished:
    """The last report on a source."""

    tally: Tally
    error: SourceError | None


@dataclass(frozen=True, slots=True)
class Batch:
    reports: list[Report]
    done: float
    """The share of the source that has been read."""
    end: Finished | None = None


Batches = Generator[tuple[int, Batch], None, None]
"""Each with the index of its source."""


class _Job:
    def __init__(self, source: Source, settings: Settings) -> None:
        self._stop, self._tally = threading.Event(), Tally()
        self._steps = by_frame(source, settings, self._stop, self._tally)

    def advance(self, stop: bool) -> Batch:
        if stop:
            self._stop.set()
        reports, until_s = [], time.monotonic() + BATCH_S
        try:
            for step in self._steps:
                reports += step
                if time.monotonic() > until_s:
                    return Batch(reports, self._tally.reading.progress)
        except SourceError as error:
            return Batch(reports, 1.0, Finished(self._tally, error))
        return Batch(reports, 1.0, Finished(self._tally, None))


def batches_in_turn(
    sources: Sequence[Source], settings: Settings, stop: threading.Event
) -> Batches:
    """Extract in this process."""
    for index, source in enumerate(sources):
        job, ended = _Job(source, settings), stop.is_set()
        while not ended:
            yield index, (batch := job.advance(stop.is_set()))
            ended = batch.end is not None


def batches_from_pool(
    sources: Sequence[Source], settings: Settings, stop: threading.Event, size: int
) -> Batches:
    """Extract on `size` processes. A crash costs only the file that its process was reading."""
    waiting, idle = deque(enumerate(sources)), list[_Process]()
    running: dict[object, tuple[int, _Process]] = {}
    with ExitStack() as stack:
        while running or (waiting and not stop.is_set()):
            while waiting and len(running) < size and not stop.is_set():
                process = idle.pop() if idle else stack.enter_context(closing(_Process()))
                index, source = waiting.popleft()
                process.ask(False, (source, settings))
                running[process.pipe] = index, process
            for pipe in wait([process.pipe for _, process in running.values()]):
                index, process = running.pop(pipe)
                if (batch := process.answer()) is None:
                    error = SourceError(sources[index], "its process ended early")
                    batch = Batch([], 1.0, Finished(Tally(), error))
                elif batch.end:
                    idle.append(process)
                else:
                    process.ask(stop.is_set())
                    running[pipe] = index, process
                yield index, batch


class _Process:
    """Works on one job at a time, over a pipe of its own.

    A ProcessPoolExecutor would wait for ever for the rest of an answer whose writer was killed.
    """

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # The caller may have threads: never fork.
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        with far_end:
            self._process.start()

    def ask(self, stop: bool, begin: tuple[Source, Settings] | None = None) -> None:
        with suppress(OSError):  # It has died, which `answer` will show.
            self.pipe.send((stop, begin))

    def answer(self) -> Batch | None:
        """Return the next batch, or None if the process has died."""
        try:
            answer: Batch | Exception = self.pipe.recv()
        except (EOFError, OSError):
            return None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        self.pipe.close()
        self._process.kill()  # It has nothing to save.
        self._process.join()


def _serve(pipe: "Connection[object, tuple[bool, tuple[Source, Settings] | None]]") -> None:
    spare_the_start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    end_with_parent()
    with suppress(EOFError, OSError):  # The parent has gone.
        while True:
            stop, begin = pipe.recv()
            answer: Batch | Exception
            try:
                if begin:
                    job = _Job(*begin)
                answer = job.advance(stop)
            except Exception as error:
                error.add_note(traceback.format_exc())
                answer = error
            pipe.send(answer)
