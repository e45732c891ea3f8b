"""What some tests need from the machine. A missing thing skips the test, and in CI fails it."""

import os
import shutil
import socket
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import pytest

DATA = os.environ.get("GAITSTREAM_DATA")

# Each test process has ports of its own. They lie below those that the kernel hands out, so no
# outgoing connection takes one before its server starts, or while that is being restarted.
PORTS_EACH = 1000
_first_port = 12_000 + PORTS_EACH * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 20)
_ports = cycle(range(_first_port, _first_port + PORTS_EACH))


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"needs {what}")


def program(name):
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    return shutil.which(name, path=path) or missing(f"{name} on PATH")


def data_set(name):
    if not DATA or not Path(DATA, name).is_dir():
        missing(f"{name} under GAITSTREAM_DATA")
    return Path(DATA, name)


def free_port():
    """Return a port that nothing holds, and that was not returned lately."""
    for port in islice(_ports, PORTS_EACH):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise OSError("no free port")


def wait_for(condition, timeout_s=60):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout_s} s: {condition}"
        time.sleep(0.05)
    return value
