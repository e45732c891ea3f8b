"""Keeps every test and doctest away from the user's own state and settings."""

import os

import pytest
from hypothesis import settings

from gaitstream.cli.main import THREAD_VARIABLES

os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
for name in list(os.environ):
    if name.startswith("GAITSTREAM_") and name != "GAITSTREAM_DATA":
        del os.environ[name]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

collect_ignore = ["tests/support/home_assistant_core.py"]  # It runs in Home Assistant's Python.
pytest_plugins = [
    "tests.support.once",  # Before those that import it.
    "tests.support.brokers",
    "tests.support.delivery",
    "tests.support.galleries",
    "tests.support.long_first",
    "tests.support.redis_server",
    "tests.support.rtsp",
    "tests.support.sinks",
    "tests.support.frigate",  # After sinks, which it imports.
]


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A new state folder for each test."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GAITSTREAM_HOME", str(folder))
    return folder
