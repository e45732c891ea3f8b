"""Folders of silhouettes."""

import cv2
import numpy as np
import pytest

from gaitstream.errors import InputError
from gaitstream.settings.root import Settings
from gaitstream.video.folder import read_masks
from gaitstream.video.reading import Reading
from gaitstream.video.source import source_from
from tests.video.clips import extracted, pictures


def bar(height, value=255):
    return np.pad(np.full((height, 4), value, np.uint8), ((0, 20 - height), (2, 2)))


def heights(folder, reading=None):
    masks = read_masks(source_from(str(folder), Settings()), reading)
    return (np.count_nonzero(mask == 255) // 4 for mask in masks)


def test_natural_order_and_stray_files(tmp_path):
    folder, reading = tmp_path / "Zoë 走", Reading()
    (folder / "more").mkdir(parents=True)
    for number in (10, 2, 1):
        cv2.imencode(".png", bar(number))[1].tofile(folder / f"{number}.PNG")
    for name in ("Thumbs.db", "._1.png", "notes.txt"):
        (folder / name).write_text("stray")
    assert list(heights(folder, reading)) == [1, 2, 10]
    assert (reading.frames, reading.stray, reading.done) == (3, 4, 1)


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("ones.png", bar(9, 1)),
        ("deep.png", bar(9).astype(np.uint16) * 257),
        ("deep-ones.png", bar(9, 1).astype(np.uint16)),
        ("dark-red.png", np.dstack([bar(0), bar(0), bar(9, 128)])),
        ("alpha.png", np.dstack([bar(9)] * 4)),
        ("only-alpha.png", np.dstack([bar(0)] * 3 + [bar(9)])),
        ("ringing.jpg", bar(9)),
        ("plain.bmp", bar(9)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ways_of_saving_a_mask(tmp_path, name, image):
    cv2.imwrite(str(tmp_path / name), image)
    assert list(heights(tmp_path)) == [9]


def test_an_unreadable_image_keeps_its_place_and_is_reported(tmp_path, capfd):
    for number in (1, 2, 3):
        cv2.imwrite(str(tmp_path / f"{number}.png"), bar(number))
    (tmp_path / "2.png").write_bytes((tmp_path / "2.png").read_bytes()[:40])
    read = []
    with pytest.raises(InputError, match=r"1 of 3 images cannot be read, first 2\.png"):
        read.extend(heights(tmp_path))
    assert read == [1, 0, 3]
    assert capfd.readouterr().err == ""


def test_a_folder_of_videos_is_not_a_walk(tmp_path):
    (tmp_path / "walk.mp4").touch()
    assert "Name the videos or folders inside it" in str(extracted(tmp_path).error)


def test_a_folder_of_photographs_is_not_a_walk(tmp_path):
    for index, image in enumerate(pictures()[40:90]):
        cv2.imwrite(str(tmp_path / f"{index}.jpg"), image)
    assert "not silhouettes" in str(extracted(tmp_path).error)
