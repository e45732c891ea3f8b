"""Walks get their names from a video's boxes, and from the list of which numbers are one person."""

import pytest

from gaitstream.errors import InputError
from gaitstream.evaluation.scene import labelled_walks
from gaitstream.settings.root import Settings
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from tests.extraction.walks import SLIM
from tests.vision.filming import box_of

FPS, BACK_S = 10, 5.5


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    """Film one person who passes as number 4, and comes back as number 7."""
    folder = tmp_path_factory.mktemp("scene")
    passages = Passage(SLIM, start_s=0.5), Passage(SLIM, start_s=BACK_S, rightwards=True)
    scene = Scene(passages, (320, 160), fps=FPS)
    film(folder / "yard.mp4", scene)
    lines = ["frame,track,centre_x,centre_y,width,height", "0,4,0,0,1,1", "0,9,0,0,1,1"]
    for frame in range(1, 10 * FPS):
        if (mask := scene.truth(frame / FPS)).any():
            left, top, right, bottom = box_of(mask)
            box = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
            lines.append(",".join(map(str, (frame, 4 if frame < BACK_S * FPS else 7, *box))))
    (folder / "yard-boxes.csv").write_text("\n".join(lines))
    return folder / "yard-boxes.csv"


@pytest.mark.parametrize(("text", "people"), [("", "47"), ("\ufeff4, 7\r\n\r\n9\r\n", "44")])
def test_numbers_on_one_line_are_one_person(labels, text, people):
    labels.with_name("yard-people.csv").write_text(text)
    assert [walk.person for walk in labelled_walks(labels, Settings()).tracks] == list(people)


@pytest.mark.parametrize(("text", "cause"), [("4,9", "in frame 0 twice"), ("Ada", "box numbers")])
def test_a_wrong_list_is_refused(labels, text, cause):
    labels.with_name("yard-people.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        labelled_walks(labels, Settings())
