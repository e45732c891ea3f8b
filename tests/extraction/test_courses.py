"""Lines and direction in video."""

import pytest

from gaitstream.bus.messages import decode_sighting, encode_sighting
from gaitstream.extraction.pipeline import extract
from gaitstream.settings.root import Settings
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.video.source import source_from
from tests.extraction.walks import SLIM, SMALL, finals, sightings_in
from tests.support.needs import data_set


def upright(x, top=0.5, bottom=1):
    return {"from": [x, top], "to": [x, bottom], "inside": [0, 0.9]}


def test_each_way_of_a_turn_has_its_own_crossings(tmp_path):
    lines = {
        "door": upright(0.7),
        "edge": upright(0.9),
        "far": upright(0.03),
        "wall": upright(0.7, 0, 0.6),
    }
    scene = Scene((Passage(SLIM, turn_s=3.3),), size=SMALL)
    out, back = finals(sightings_in(tmp_path, scene.frames(), lines=lines)[0])
    assert list(out.course.crossed.items()) == [("edge", "in"), ("door", "in")]
    assert list(back.course.crossed.items()) == [("door", "out"), ("edge", "out")]
    assert (out.course.direction, back.course.direction) == ("left", "right")
    assert out.course.frame_size == SMALL
    assert [y for _, y in out.course.path] == pytest.approx([0.88 * SMALL[1]] * 5, abs=5)
    assert decode_sighting(encode_sighting(out)).course == out.course


@pytest.mark.parametrize(
    ("scene", "until_s", "direction"), [("CAVIAR1", 10, "away"), ("IBMtest2", 3, "towards")]
)
def test_real_walkers_who_drift_across_the_picture(scene, until_s, direction):
    """The directions are model-labelled: one man goes up a corridor, and two people approach."""
    source = source_from(str(data_set("scenes") / f"{scene}.mp4"), Settings())
    walks = [walk for walk in finals(extract(source, Settings())) if walk.start_s < until_s]
    assert {walk.course.direction for walk in walks} == {direction}
