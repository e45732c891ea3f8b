"""`enroll NAME --camera`."""

import select
import subprocess

import pytest

from gaitstream.gallery import people, silhouettes, walks
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from tests.support import traffic
from tests.support.command import gaitstream, running
from tests.support.made import body, contents, enrolled, sighting


@pytest.fixture
def walk_past(gallery, with_redis, bus):
    """Run the command while a service reports `seen`. Return its status and what it said."""

    def beat():
        traffic.beat(bus, "camera", "hall", {"status": "up"})
        traffic.beat(bus, "worker", "one", {"role": "deliver"})

    def run(seen, *options, answers=""):
        beat()
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        silhouettes.keep_recent(gallery, sighting(8))  # From before the command, so never offered.
        with running("enroll", "Ann", "--camera", "hall", *options, text=True, **pipes) as command:
            # Keep beating until it has looked, however slowly it starts.
            while not select.select([command.stderr], [], [], 1)[0]:
                beat()
            assert "Watching" in command.stderr.readline()
            for who, take, facts in seen:
                silhouettes.keep_recent(gallery, sighting(who, take, **facts))
            said = "".join(command.communicate(answers))
        return command.returncode, said

    return run


def test_only_confirmed_lone_walks_of_that_camera_are_enrolled(gallery, walk_past):
    seen = [(2, 0, {"camera": "yard"}), (2, 1, {"alone": False}), (3, 0, {}), (1, 0, {})]
    status, said = walk_past(seen, "--count", 2, answers="n\ny\n")
    assert status == 0
    assert "someone else was in view" in said
    assert list(walks.owners(gallery)) == [silhouettes.digest(sighting(1).walk)]


def test_with_no_confirmation_nothing_is_enrolled(gallery, walk_past):
    status, said = walk_past([(1, 0, {})], "--count", 1)
    assert (status, people.everyone(gallery)) == (2, [])
    assert "--yes" in said


def test_yes_does_not_take_a_walk_that_was_named_as_someone_else(gallery, walk_past):
    enrolled(gallery, "Bob", 2, takes=4)
    status, said = walk_past([(2, 0, {})], "--count", 1, "--yes")
    assert "was taken for Bob" in said
    assert (status, len(people.everyone(gallery))) == (1, 1)


def test_it_gives_up_when_nobody_comes(walk_past):
    status, said = walk_past([], "--wait", 1)
    assert (status, "Nobody walked past alone in 1 s" in said) == (1, True)


def test_with_no_service_it_opens_the_camera_itself(gallery, rtsp_server, tmp_path):
    clip = film(tmp_path / "walk.mp4", Scene((Passage(body(1), start_s=2),), (340, 200)))
    config = tmp_path / "site.yaml"
    config.write_text(f"cameras:\n  door:\n    source: {rtsp_server.publish(clip, speed=2).url}\n")
    before = contents(gallery)
    wrong = gaitstream("enroll", "Ann", "--camera", "garden", "--config", config, status=2)
    assert "door" in wrong.stderr
    assert contents(gallery) == before
    gaitstream("enroll", "Ann", "--camera", "door", "--count", 1, "--config", config, input="y\n")
    assert people.find(gallery, "Ann").cameras == ["door"]
