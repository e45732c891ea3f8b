"""A recorder's files, read as one feed."""

import pytest

from gaitstream.errors import SetupError
from gaitstream.settings.root import Settings
from gaitstream.video.source import joined, sources_from
from tests.video.clips import extracted, finals, names, pictures, write


def read(*paths):
    return extracted(joined(sources_from([*map(str, paths)], Settings())))


@pytest.mark.parametrize("cut", [20, 60])
def test_a_walk_that_is_cut_in_two_is_one_walk_in_the_file_where_it_begins(tmp_path, cut):
    images = pictures()[:10] * 5 + pictures()
    [whole] = finals(extracted(write(tmp_path / "whole.mp4", images)).sightings)
    parts = images[:25], images[25 : 50 + cut], images[50 + cut :]
    paths = [write(tmp_path / f"{n}.mp4", part) for n, part in enumerate(parts)]
    result = read(*paths)
    [walk] = finals(result.sightings)
    assert (names(result.sightings), result.error) == (["known"], None)
    part, from_s = (2, 2.8) if cut == 20 else (1, 1.0)
    assert walk.input == str(paths[part])
    assert (walk.start_s, walk.end_s) == pytest.approx(
        (whole.start_s - from_s, whole.end_s - from_s), abs=0.1
    )


def test_a_missing_file_is_reported_and_no_walk_spans_it(tmp_path):
    first, last = (
        write(tmp_path / "1.mp4", pictures()[:70]),
        write(tmp_path / "3.mp4", pictures()[70:]),
    )
    result = read(first, tmp_path / "2.mp4", last)
    assert "2.mp4: no such file" in str(result.error)
    assert [walk.input for walk in finals(result.sightings)] == [str(first), str(last)]


@pytest.mark.parametrize(("second", "walks"), [("081503", 1), ("081700", 2)])
def test_no_walk_spans_a_pause_that_the_names_show(tmp_path, second, walks):
    first = write(tmp_path / "20241201_081500.mp4", pictures()[:70])
    last = write(tmp_path / f"20241201_{second}.mp4", pictures()[70:])
    assert len(finals(read(first, last).sightings)) == walks


def test_only_videos_are_joined(tmp_path):
    with pytest.raises(SetupError, match="--join is for video files"):
        read(tmp_path / "1.mp4", tmp_path)
