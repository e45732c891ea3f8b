"""Folders of silhouettes, and several files at once."""

import multiprocessing
import shutil
import threading

import cv2
import numpy as np
import pytest

from gaitstream.errors import InputError
from gaitstream.extraction import files
from gaitstream.extraction.files import extract_files, stream_files
from gaitstream.extraction.pool import Finished
from gaitstream.settings.root import Settings
from gaitstream.video.folder import read_masks
from gaitstream.video.reading import Reading
from gaitstream.video.source import source_from, sources_from
from tests.video.clips import extracted, finals, pictures, write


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


@pytest.fixture
def pooled(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "cores", lambda: 2)
    monkeypatch.setattr(files, "POOL_SOURCES", 2)
    long = write(tmp_path / "long.mp4", pictures() * 3)
    short = write(tmp_path / "short.mp4")
    paths = [long, tmp_path / "missing.mp4", short, shutil.copy(short, tmp_path / "copy.mp4")]
    yield sources_from([*map(str, paths)], Settings())
    assert not multiprocessing.active_children()


def test_a_pool_gives_the_results_of_one_process_in_order(pooled):
    progress = []
    results = list(extract_files(pooled, Settings(), progress.append))
    assert [result.source for result in results] == pooled
    assert [len(finals(result.sightings)) for result in results] == [3, 0, 1, 1]
    assert [result.error is None for result in results] == [True, False, True, True]
    alone = extracted(pooled[2])
    assert np.array_equal(results[2].sightings[-1].walk.gei, alone.sightings[-1].walk.gei)
    assert progress == sorted(progress)
    assert progress[-1] == 4


def test_a_process_that_dies_costs_only_its_own_file(pooled):
    sources, errors = [pooled[0], pooled[0], pooled[2], pooled[3]], {}
    stream = stream_files(sources, Settings())
    next(stream)
    for child in multiprocessing.active_children():
        child.kill()
    errors = {index: end.error for index, end in stream if isinstance(end, Finished)}
    assert sorted(errors) == [0, 1, 2, 3]
    assert "its process ended" in str(errors[0] or errors[1])
    assert errors[2] is errors[3] is None


def test_stopping_ends_every_track_and_starts_no_more_files(pooled):
    stop, sightings, finished = threading.Event(), [], []
    for _, report in stream_files([pooled[0]] * 6, Settings(), stop=stop):
        stop.set()
        (finished if isinstance(report, Finished) else sightings).append(report)
    assert len(finished) == 2
    assert {s.track for s in sightings} == {s.track for s in finals(sightings)}
