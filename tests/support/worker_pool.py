"""Real recognition workers, each started again when it dies, as a service manager would."""

import os
import subprocess
from contextlib import suppress

from gaitstream.bus.connection import BUS_ERRORS
from gaitstream.bus.keys import GROUP
from gaitstream.bus.snapshot import snapshot
from tests.support.command import COMMAND
from tests.support.needs import wait_for


class WorkerPool:
    """One worker for each of `urls`. Their standard error goes to the file `log`."""

    def __init__(self, bus, urls, log, **variables):
        self._bus, self._urls, self._log, self._variables = bus, urls, log, variables
        self.processes = [self._start(url) for url in urls]

    def _start(self, url):
        environment = {**os.environ, **self._variables, "GAITSTREAM_REDIS_URL": url}
        with self._log.open("a") as log:
            return subprocess.Popen([*COMMAND, "worker", "recognize"], env=environment, stderr=log)

    def revive(self):
        for index, process in enumerate(self.processes):
            if process.poll() is not None:
                self.processes[index] = self._start(self._urls[index])

    def wait_until_ready(self):
        def ready():
            assert all(process.poll() is None for process in self.processes), self._log.read_text()
            workers = snapshot(self._bus)["workers"]
            with_model = {_pid(worker["name"]) for worker in workers if worker["model"]}
            return with_model >= {process.pid for process in self.processes}

        wait_for(ready, 120)

    def busy(self):
        """Return the processes that hold a message."""
        with suppress(*BUS_ERRORS):
            consumers = self._bus.redis.xinfo_consumers(self._bus.keys.cycles, GROUP)
            pids = {_pid(each["name"].decode()) for each in consumers if each["pending"]}
            return [p for p in self.processes if p.pid in pids and p.poll() is None]
        return []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()


def _pid(name):
    return int(name.rpartition(":")[2].partition("-")[0])
