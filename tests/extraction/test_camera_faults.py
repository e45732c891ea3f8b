"""The same faults, from a video file to walks: none from the fault, and the real one is kept."""

import pytest

from gaitstream.extraction.pipeline import extract
from gaitstream.settings.root import Settings
from gaitstream.synthetic.body import Person
from gaitstream.synthetic.video import write_video
from gaitstream.video.source import source_from
from tests.vision import faults
from tests.vision.filming import grey, pictures, walk

LATE = walk(start_s=6.5, fps=25)
CASES = {
    "first frame": (walk(start_s=0, start_x=0.8, fps=25), lambda image, _: image),
    "chair": (LATE, faults.chair(lambda t: round(20 + 60 * faults.ramp(t, 3, 2)))),
    "wall shadow": (LATE, faults.wall_shadow(LATE)),
    "floor shadow": (LATE, faults.floor_shadow(LATE)),
    "grey on grey": (
        walk(top=(180, 180, 180), trousers=(140, 140, 140), fps=25),
        lambda image, _: grey(image),
    ),
    "lights off": (LATE, faults.lights(4.5)),
    "lights up slowly": (LATE, faults.lights(4.2, 0.3, level=1.3)),
    "infrared": (LATE, faults.infrared(4.5, 0.1)),
    "exposure": (LATE, faults.exposure_drift),
    "shake": (LATE, faults.shake()),
}


@pytest.mark.parametrize("case", CASES)
def test_there_is_one_walk_of_the_right_size_and_rhythm(case, tmp_path):
    scene, fault = CASES[case]
    path = write_video(tmp_path / "clip.mp4", (image for _, image in pictures(scene, fault)))
    settings = Settings()
    (last,) = [s for s in extract(source_from(str(path), settings), settings) if s.last]
    assert last.start_s >= scene.passages[0].start_s
    assert last.walk.direction == "left"
    for cycle in last.walk.cycles:
        assert cycle.period_s == pytest.approx(Person().period_s, rel=0.1)
        assert cycle.height_px == pytest.approx(0.6 * scene.size[1], rel=0.05)
