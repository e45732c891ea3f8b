import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from gaitstream.settings.root import Settings
from gaitstream.workers.deliver import deliver, sink_pumps


@pytest.fixture
def delivering(redis_url, bus):
    """Run the delivery worker with these settings for the length of a `with` block."""

    @contextmanager
    def run(**sections):
        settings = Settings.model_validate({"redis": {"url": redis_url}, **sections})
        sink_pumps(settings, bus)
        stop = threading.Event()
        with ThreadPoolExecutor(1) as thread:
            worker = thread.submit(deliver, settings, bus, stop)
            try:
                yield
            finally:
                stop.set()
            worker.result()

    return run


@pytest.fixture
def mqtt(mosquitto):
    return {"host": "127.0.0.1", "port": mosquitto.port}
