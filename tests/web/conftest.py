import pytest
from playwright.sync_api import expect

from gaitstream.gallery.store import Gallery
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from tests.support.made import body
from tests.web import rig

expect.set_options(timeout=1000 * rig.PATIENCE_S)


@pytest.fixture
def gallery():
    with Gallery.open() as opened:
        yield opened


@pytest.fixture
def api():
    """A server with no Redis."""
    with rig.serving() as client:
        yield client


@pytest.fixture
def live_api(redis_url):
    with rig.serving(**{"redis.url": redis_url}) as client:
        yield client


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """One walker crosses the picture."""
    scene = Scene((Passage(body(1)),), size=(400, 226))
    return film(tmp_path_factory.mktemp("clip") / "walk.mp4", scene)


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright holds an event loop, which other tests' asyncio.run needs."""
    with rig.chromium() as opened:
        yield opened


@pytest.fixture
def page(browser):
    with rig.tab(browser) as opened:
        yield opened
