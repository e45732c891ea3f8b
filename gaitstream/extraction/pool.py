"""Extract files a moment at a time, in this process or in several."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from dataclasses import dataclass

from gaitstream.errors import SourceError
from gaitstream.extraction.extractor import Report
from gaitstream.extraction.pipeline import by_frame
from gaitstream.extraction.tally import Tally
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
    current: "_Job"
    """The one that this process of a pool is working on."""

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
    """Extract on `size` processes. Each is its own executor, so a crash costs only one file."""
    waiting, idle = deque(enumerate(sources)), list[ProcessPoolExecutor]()
    running: dict[Future[Batch], tuple[int, ProcessPoolExecutor]] = {}
    with ExitStack() as stack:
        while running or (waiting and not stop.is_set()):
            while waiting and len(running) < size and not stop.is_set():
                pool = idle.pop() if idle else stack.enter_context(_executor())
                index, source = waiting.popleft()
                running[_submit(pool, False, (source, settings))] = index, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, pool = running.pop(future)
                if isinstance(future.exception(), BrokenProcessPool):
                    error = SourceError(sources[index], "its process ended early")
                    yield index, Batch([], 1.0, Finished(Tally(), error))
                    continue
                if future.result().end:
                    idle.append(pool)
                else:
                    running[_submit(pool, stop.is_set())] = index, pool
                yield index, future.result()


def _executor() -> ProcessPoolExecutor:
    # The caller may have threads, so never fork.
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)


def _submit(
    pool: ProcessPoolExecutor, stop: bool, begin: tuple[Source, Settings] | None = None
) -> Future[Batch]:
    try:
        return pool.submit(_advance, stop, begin)
    except BrokenProcessPool as error:  # It died between two batches.
        failed = Future[Batch]()
        failed.set_exception(error)
        return failed


def _advance(stop: bool, begin: tuple[Source, Settings] | None) -> Batch:
    if begin:
        _Job.current = _Job(*begin)
    return _Job.current.advance(stop)


def _follow_parent() -> None:
    """Leave Ctrl-C for the parent to act on, and end if it is killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
