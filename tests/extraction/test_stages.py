"""`extract` with another way to find movement, or to cut out a body."""

import numpy as np
import pytest

from gaitstream.extraction.pipeline import extract
from gaitstream.settings.root import Settings
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from gaitstream.video.source import source_from
from gaitstream.vision.background.adaptive import AdaptiveModel
from gaitstream.vision.background.model import Movement
from gaitstream.vision.segmentation.outline import Cutout
from tests.extraction.walks import SLIM, finals

SCENE = Scene((Passage(SLIM, start_s=2, height=0.4),), size=(640, 480), seconds=4.5)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return source_from(str(film(tmp_path_factory.mktemp("clip") / "a.mp4", SCENE)), Settings())


def test_mog2_cuts_each_outline_from_its_own_frame(source):
    """A large picture is searched in one frame of three, and is still cut out from every one."""
    outlines = []
    settings = Settings(vision={"background": "mog2"})
    list(
        extract(source, settings, observer=lambda _, seen: outlines.extend(s.outline for s in seen))
    )
    centres = [outline.centre for outline in outlines if outline]
    assert len(centres) > 40
    assert (np.diff(centres) < -2).mean() > 0.9  # The walker moves 6 pixels a frame.


def test_a_segmenter_can_be_handed_in(source):
    asked = []

    def true_mask(frame, box):
        asked.append(box)
        return Cutout(SCENE.truth(frame.time_s) > 127, (0, 0, *SCENE.size))

    assert len(finals(extract(source, Settings(), segment=true_mask))) == 1
    assert len(asked) > 40


def test_a_background_model_can_be_handed_in(source):
    class Blind(AdaptiveModel):
        def update(self, frame, protect=()):
            return Movement()

    assert len(finals(extract(source, Settings(), background=AdaptiveModel()))) == 1
    assert not list(extract(source, Settings(), background=Blind()))
