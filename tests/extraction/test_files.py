"""Several files at once."""

import multiprocessing
import os
import shutil
import threading
from contextlib import closing

import numpy as np
import pytest

from gaitstream.extraction import files
from gaitstream.extraction.files import extract_files, stream_files
from gaitstream.extraction.pool import Finished, _Process
from gaitstream.gait.miss import Miss
from gaitstream.settings.root import Settings
from gaitstream.video.source import sources_from
from tests.video.clips import extracted, finals, pictures, write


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


def test_an_answer_that_is_cut_off_is_a_death_and_not_a_wait():
    with closing(_Process()) as process:
        multiprocessing.active_children()[0].kill()
        assert process.answer() is None
        process.pipe, far_end = multiprocessing.Pipe()
        with far_end:
            os.write(far_end.fileno(), (1000).to_bytes(4) + b"The first of a thousand bytes")
        assert process.answer() is None


def test_a_fault_in_a_process_is_raised_with_its_traceback():
    with closing(_Process()) as process:
        process.ask(False, (None, Settings()))
        with pytest.raises(AttributeError, match="in by_frame"):
            process.answer()


def test_stopping_ends_every_track_and_starts_no_more_files(pooled):
    stop, sightings, finished = threading.Event(), [], []
    for _, report in stream_files([pooled[0]] * 6, Settings(), stop=stop):
        stop.set()
        if not isinstance(report, Miss):  # The other file's walker may have had no cycle yet.
            (finished if isinstance(report, Finished) else sightings).append(report)
    assert len(finished) == 2
    assert {s.track for s in sightings} == {s.track for s in finals(sightings)}
