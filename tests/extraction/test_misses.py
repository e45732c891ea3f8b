"""A person who passes and gives no walk is reported, with the true reason."""

from gaitstream.extraction.pipeline import extract
from gaitstream.settings.root import Settings
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from gaitstream.video.source import source_from
from tests.extraction.walks import SLIM, SMALL


def test_a_glimpse_is_a_miss(tmp_path):
    scene, misses = Scene((Passage(SLIM, start_s=3),), SMALL, seconds=4.55), []
    source = source_from(str(film(tmp_path / "a.mp4", scene)), Settings())
    assert not list(extract(source, Settings(), on_miss=misses.append))
    [miss] = misses
    assert (miss.reason, miss.input) == ("too_brief", source.input)
    assert 3 <= miss.start_s < miss.end_s <= 4.55
