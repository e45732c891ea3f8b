import shutil

import pytest

from gaitstream.bus.connection import connect
from gaitstream.bus.memory_server import MemoryServer
from gaitstream.settings.load import load_settings
from tests.support.command import gaitstream
from tests.support.traffic import folder_of


@pytest.fixture(params=["redis", "memory"])
def any_url(request):
    """Each broker that `run` can choose."""
    if request.param == "redis":
        yield request.getfixturevalue("redis_url")
    else:
        with MemoryServer() as server:
            yield server.url


@pytest.fixture
def any_bus(any_url):
    with connect(load_settings(flags={"redis.url": any_url})) as bus:
        yield bus


@pytest.fixture(scope="session")
def footage(tmp_path_factory):
    """A state folder with two people, and a later walk of each as a folder of silhouettes."""
    root = tmp_path_factory.mktemp("footage")
    for person, name in enumerate(("first", "second")):
        folder_of(root / name, person)
        for take in range(2):
            folder_of(root / "people" / name / str(take), person, take)
    gaitstream("enroll", "--from", root / "people", env={"GAITSTREAM_HOME": str(root / "home")})
    return root


@pytest.fixture
def enrolled(footage, home):
    shutil.copytree(footage / "home", home, dirs_exist_ok=True)
    return home
