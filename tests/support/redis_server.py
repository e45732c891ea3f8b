"""Real Redis servers on loopback, which a test can kill, freeze and start again."""

import signal
import subprocess

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from gaitstream.bus.connection import connect
from gaitstream.settings.load import load_settings
from tests.support.needs import free_port, program, wait_for


class RedisServer:
    """One server. `options` are lines of redis.conf. It keeps its data across a kill."""

    def __init__(self, folder, *options, password=None, sentinel=False):
        self.folder = folder
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis(
            "127.0.0.1", self.port, password=password, protocol=2, retry=Retry(NoBackoff(), 1)
        )
        lines = ["bind 127.0.0.1", f"port {self.port}", 'logfile "redis.log"']
        lines += [] if sentinel else ['save ""', "appendonly yes", "appendfsync no"]
        lines += [f'requirepass "{password}"'] if password else []
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "redis.conf").write_text("\n".join([*lines, *options, ""]))
        self._command = [program("redis-server"), folder / "redis.conf"]
        self._command += ["--sentinel"] if sentinel else []

    def start(self, empty=False, **options):
        if empty:
            for file in self.folder.glob("appendonlydir/*"):
                file.unlink()
        self.process = subprocess.Popen(self._command, cwd=self.folder, **options)
        wait_for(self._answers)
        return self

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "redis.log").read_text()
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self, empty=False):
        self.kill()
        self.start(empty)

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.client.close()
        self.kill()


@pytest.fixture
def redis_server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    return redis_server.url


@pytest.fixture
def bus(redis_url):
    with connect(load_settings(flags={"redis.url": redis_url})) as connected:
        yield connected
