"""A whole site on loopback: an RTSP server, and `gaitstream run` watching its cameras."""

import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.footage import enrolment_folder
from gaitstream.events import CameraEvent, Event, WalkEvent, parse_event
from tests.support.command import COMMAND, gaitstream, running
from tests.support.rtsp import RtspServer


@dataclass(frozen=True)
class Usage:
    """Of `run` and all its children, Redis included."""

    cpu_s: float
    memory_mb: float
    open_files: int
    threads: int


class Run:
    def __init__(self, process: subprocess.Popen[bytes], environment: dict[str, str]) -> None:
        self.events: list[tuple[float, Event]] = []
        """Each with when it was printed, in seconds since 1970."""
        self._process, self._environment = process, environment
        threading.Thread(target=self._listen, daemon=True).start()

    def walks(self, kind: str = "ended") -> list[tuple[float, WalkEvent]]:
        return [
            (at_s, event)
            for at_s, event in self.events
            if isinstance(event, WalkEvent) and event.type.endswith(kind)
        ]

    def changes(self, status: str) -> list[float]:
        """Return when cameras were announced to be in this state."""
        return [
            at_s
            for at_s, event in self.events
            if isinstance(event, CameraEvent) and event.data.status == status
        ]

    def usage(self) -> Usage:
        top = psutil.Process(self._process.pid)
        family = [top, *top.children(recursive=True)]
        return Usage(
            sum(sum(process.cpu_times()[:2]) for process in family),
            sum(process.memory_info().rss for process in family) / 1e6,
            sum(process.num_fds() for process in family),
            sum(process.num_threads() for process in family),
        )

    def dropped_frames(self) -> int:
        command = [*COMMAND, "status", "--json"]
        status = subprocess.run(command, capture_output=True, env=os.environ | self._environment)
        return sum(camera["dropped"] for camera in json.loads(status.stdout)["cameras"])

    def _listen(self) -> None:
        for line in self._process.stdout or ():
            self.events.append((time.time(), parse_event(line)))


@contextmanager
def camera_server() -> Iterator[RtspServer]:
    with tempfile.TemporaryDirectory() as folder, RtspServer(Path(folder)) as server:
        yield server


@contextmanager
def watching(urls: Mapping[str, str]) -> Iterator[Run]:
    """Enrol the generated people in a new state folder, and run with the default settings."""
    with tempfile.TemporaryDirectory() as home:
        environment = {"GAITSTREAM_HOME": home, "GAITSTREAM_LOG_LEVEL": "error"}
        gaitstream("enroll", "--from", enrolment_folder(), env=environment)
        config = Path(home, "site.yaml")
        config.write_text(json.dumps({"cameras": {name: {"source": urls[name]} for name in urls}}))
        command = ("run", "--json", "--config", config)
        with running(*command, env=environment, stdout=subprocess.PIPE) as process:
            yield Run(process, environment)
