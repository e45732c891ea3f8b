"""Processes: signals, cores, and a child that is restarted and never outlives its parent."""

import logging
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from gaitstream.timing import Backoff

log = logging.getLogger(__name__)

FIRST_PAUSE_S = 0.5
LONGEST_PAUSE_S = 15.0
STEADY_S = 15.0
"""A child that has lived this long starts its back-off afresh."""
GRACE_S = 15.0
"""From asking a child to stop to killing it: time to finish a batch, or to pass on what is held."""
FROZEN_S = 30.0
"""A child that has given no sign of life for this long is killed."""
LONGEST_STEP_S = 10.0
"""A longer time between two looks at a child counts as this, since the machine may have slept."""
PIPE_BYTES = 65536
INTERRUPTED = 130
"""The shell's exit status for Ctrl-C: the files were not read to their end."""


def cores() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def stop_on_signals() -> threading.Event:
    """Return an event that SIGTERM, SIGHUP or Ctrl-C sets. A second Ctrl-C ends the process."""
    stop = threading.Event()

    def handle(number: int, _: object) -> None:
        if number == signal.SIGINT:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
        # The interrupted code may hold the event's lock, so another thread has to set it.
        threading.Thread(target=stop.set).start()

    signal.signal(signal.SIGINT, handle)
    signal.signal(signal.SIGTERM, handle)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As nohup leaves it.
        signal.signal(signal.SIGHUP, handle)
    return stop


def end_with_parent() -> None:
    """In a process that `multiprocessing` started, exit if the parent is killed."""

    def watch() -> None:
        import multiprocessing  # The quick commands need none of it.

        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Child:
    """Leads a process group of its own, so Ctrl-C reaches only the parent, which stops in order.

    Its standard input gets `job`, then stays open. A further line asks it to stop: unlike a
    signal, that waits until the child has started. It must exit at once when the pipe closes,
    which the kernel sees to however the parent ends.
    """

    def __init__(self, name: str, command: Sequence[str], job: bytes = b"", **options: Any) -> None:
        self.name = name
        self.crashes = 0
        """In a row, each after a short life."""
        self._command, self._job, self._options = command, job, options
        self._backoff = Backoff(FIRST_PAUSE_S, LONGEST_PAUSE_S)
        self._due: float | None = None
        self._start()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            self._command,
            bufsize=0,
            stdin=subprocess.PIPE,
            start_new_session=True,
            **{"stdout": subprocess.DEVNULL, **self._options},
        )
        self._started, self._due = time.monotonic(), None
        self._looked, self._silent_s = self._started, 0.0
        if self._process.stdout:
            os.set_blocking(self._process.stdout.fileno(), False)
        assert self._process.stdin is not None
        self._lifeline = self._process.stdin
        self._tell(self._job)

    def _tell(self, line: bytes) -> None:
        if not self._lifeline.closed:
            with suppress(BrokenPipeError):  # It has died already, which `status` will show.
                self._lifeline.write(line)

    @property
    def status(self) -> int | None:
        """The exit status, negative for a signal, or None while it runs."""
        if (status := self._process.poll()) is not None:
            self._clear_up()
        return status

    def revive(self) -> None:
        """If it has exited, start it again once its pause is over. Never blocks."""
        if (status := self.status) is None:
            return
        if self._due is None:
            if time.monotonic() - self._started > STEADY_S:
                self.crashes = 0
                self._backoff.reset()
            self.crashes += 1
            pause_s = self._backoff.next_s()
            self._due = time.monotonic() + pause_s
            log.warning("%s %s. Starting it again in %g s", self.name, ending(status), pause_s)
        elif time.monotonic() >= self._due:
            self._start()

    def output(self) -> bytes:
        """Return what it has printed since the last call, if its `stdout` is a pipe."""
        pipe = self._process.stdout
        return (pipe and not pipe.closed and pipe.read(PIPE_BYTES)) or b""

    def kill_if_frozen(self, *, heard: bool) -> None:
        """To be called often, with whether it has given a sign of life since the last call."""
        step_s, self._looked = time.monotonic() - self._looked, time.monotonic()
        self._silent_s = 0.0 if heard else self._silent_s + min(step_s, LONGEST_STEP_S)
        if self._silent_s > FROZEN_S and self.status is None:
            log.error("%s has given no sign of life for %.0f s", self.name, self._silent_s)
            self._silent_s = 0.0
            self._clear_up()

    def ask_to_stop(self) -> None:
        self._tell(b"\n")

    def reap(self, deadline: float) -> None:
        """Wait for it to exit until `deadline`, then kill whatever is left of its group."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(max(deadline - time.monotonic(), 0))
        self._clear_up()
        self._process.wait()

    def _clear_up(self) -> None:
        if not self._lifeline.closed:  # Once only: later, the group's number may be another's.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._lifeline.close()
            if self._process.stdout:
                self._process.stdout.close()


def stop_all(children: Iterable[Child]) -> None:
    """Ask them all to stop, and wait until they have. If interrupted, kill them."""
    children = list(children)
    deadline = time.monotonic() + GRACE_S
    try:
        for child in children:
            child.ask_to_stop()
        for child in children:
            child.reap(deadline)
    finally:
        for child in children:
            child.reap(0)


def ending(status: int) -> str:
    """
    >>> ending(-9), ending(1)
    ('was killed by signal 9', 'exited with status 1')
    """
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
