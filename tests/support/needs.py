"""What some tests need from the machine. A missing thing skips the test, and in CI fails it."""

import os
import shutil
import socket
import time
from pathlib import Path

import pytest

DATA = os.environ.get("GAITSTREAM_DATA")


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
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, timeout_s=60):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout_s} s: {condition}"
        time.sleep(0.05)
    return value
