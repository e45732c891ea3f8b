"""How `run`'s children are started, and what they do.

A child's job arrives as a line of JSON on standard input, so no password is on its command line.
It prints an empty line each second, so that its parent can tell when it has frozen.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from gaitstream.bus.connection import Bus, connect
from gaitstream.errors import GaitstreamError, SetupError, report
from gaitstream.home import default_config
from gaitstream.logs import start_logging
from gaitstream.processes import Child, stop_on_signals
from gaitstream.settings.root import Settings
from gaitstream.timing import repeating
from gaitstream.video.source import sources_from
from gaitstream.workers.roles import work
from gaitstream.workers.roster import Part

CONNECT_PAUSE_S = 0.5
PULSE_S = 1.0


def start_worker(
    role: str,
    settings: Settings,
    origin: str,
    arguments: Sequence[str] = (),
    share: Sequence[int] = (),
    part: Part | None = None,
) -> Child:
    """Start a child.

    An ingest child takes the sources of `arguments` at the indices in `share`, and prints how far
    it is through its files. A delivery child expects those to be running.
    With a `part`, either also takes on cameras that are added to the config file.
    """
    job = {
        "settings": settings.model_dump(exclude_unset=True),
        "config_file": settings.config_file,
        "config_digest": settings.config_digest,
        "origin": origin,
        "arguments": list(arguments),
        "share": list(share),
        "part": part,
        "origins": settings.origins,
    }
    command = [sys.executable, "-P", "-m", "gaitstream.supervisor", "worker", role]
    return Child(
        f"The {role} worker",
        command,
        f"{json.dumps(job, default=_text)}\n".encode(),
        stdout=subprocess.PIPE,
    )


def _text(value: object) -> str:
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)


def _obey_parent(stop: threading.Event) -> None:
    while os.read(0, 1):
        stop.set()
    os.killpg(os.getpid(), signal.SIGKILL)


class _Pulse:
    """Beats while the interpreter runs. Once a loop calls `turn`, only while that goes round."""

    def __init__(self) -> None:
        self._turned_s: float | None = None

    def turn(self) -> None:
        self._turned_s = time.monotonic()

    def beat(self) -> None:
        if self._turned_s is None or time.monotonic() - self._turned_s < 2 * PULSE_S:
            _print("")


def _work(role: str, job: dict[str, Any], stop: threading.Event, pulse: _Pulse) -> int:
    settings = Settings.model_validate(job["settings"])
    settings = settings.read_from(job["config_file"] and Path(job["config_file"]), job["origins"])
    settings = settings.with_config_digest(job["config_digest"])
    start_logging(settings.log)
    if role == "serve":
        from gaitstream.web.server import serve

        # Without this, it would edit the file that an earlier service had.
        serve(settings if settings.config_file else _in_default_file(settings), stop)
        return 0
    bus = _connect(settings, stop)
    if bus is None:
        return 0
    sources = sources_from(job["arguments"], settings) if job["share"] else []
    own = [sources[index] for index in job["share"]]
    part = job["part"] and Part(*job["part"])
    with replace(bus, origin=job["origin"]) as bus:
        return work(
            role,
            settings,
            bus,
            stop,
            sources=own,
            part=part,
            on_progress=lambda share: _print(f"{share:.3f}"),
            on_turn=pulse.turn,
        )


def _in_default_file(settings: Settings) -> Settings:
    return settings.read_from(default_config(), settings.origins)


def _print(line: str) -> None:
    with suppress(BrokenPipeError):  # The parent has gone, and this process is about to.
        os.write(1, f"{line}\n".encode())


def _connect(settings: Settings, stop: threading.Event) -> Bus | None:
    """The parent has reached this server, so a failure here is an outage and not a mistake."""
    while True:
        try:
            return connect(settings)
        except SetupError:
            if stop.wait(CONNECT_PAUSE_S):
                return None


def main() -> int:
    stop = stop_on_signals()
    with open(0, "rb", buffering=0, closefd=False) as pipe:  # Reads no further than the line.
        line = pipe.readline()
    if not line.endswith(b"\n"):
        return 0  # The parent has gone already.
    threading.Thread(target=_obey_parent, args=(stop,), daemon=True).start()
    pulse = _Pulse()
    try:
        with repeating(pulse.beat, PULSE_S):
            return _work(sys.argv[-1], json.loads(line), stop, pulse)
    except GaitstreamError as error:
        report(error)
        return error.exit_status
