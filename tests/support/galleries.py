import pytest

from gaitstream.gallery.store import Gallery
from gaitstream.settings.load import load_settings


@pytest.fixture
def gallery():
    with Gallery.open() as opened:
        yield opened


@pytest.fixture
def settings():
    return load_settings()


@pytest.fixture
def with_redis(redis_url, monkeypatch):
    """Settings that name a real server, as do those of any command that the test runs."""
    monkeypatch.setenv("GAITSTREAM_REDIS_URL", redis_url)
    return load_settings()
