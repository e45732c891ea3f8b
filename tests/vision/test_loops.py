"""The compiled loops, each against OpenCV's way to the same result."""

import runpy
import subprocess
import sys

import cv2
import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.vision import compiled
from gaitstream.vision.background import change
from gaitstream.vision.background.reference import Reference
from gaitstream.vision.filters import close, smooth, steepness
from gaitstream.vision.grid import STILL, TO_CHROMA, TO_LUMA, Grid, warp
from gaitstream.vision.sampling import sampled

SIDES, SEEDS = st.integers(1, 40), st.integers(0, 2**32 - 1)


@given(SIDES, SIDES, SEEDS, st.sampled_from([np.uint8, np.float32]), st.sampled_from([1, 2, -1]))
def test_sampling_is_an_affine_warp_whatever_the_layout(rows, columns, seed, kind, step):
    rng = np.random.default_rng(seed)
    shapes = [(rows, columns), *[((rows + 1) // 2, (columns + 1) // 2)] * 2]
    planes = [rng.integers(0, 256, shape).astype(kind)[::step, ::step] for shape in shapes]
    grid, pose = Grid((-3, 2, 50, 45), *rng.integers(1, 60, 2).tolist()), np.eye(3)
    pose[:2] += rng.normal(0, 0.2, (2, 3))
    to_luma = pose @ grid.to_frame
    for index, samples in enumerate(sampled(grid, planes, pose)):
        to_plane = TO_CHROMA @ to_luma @ TO_LUMA if index else to_luma
        expected = warp(planes[index].astype(np.float32), to_plane, samples.shape)
        assert np.abs(samples - expected).max() < 8  # OpenCV 4 places points to 1/32 of a pixel.


@given(SIDES, SIDES, SEEDS)
def test_the_small_windows_are_opencv_s(rows, columns, seed):
    image = np.random.default_rng(seed).random((rows, columns), np.float32)
    soft, steep = change._smoothed_and_steepness(image)
    assert np.allclose(soft, smooth(image))
    assert np.allclose(steep, steepness(image))
    mask = (image > 0.8).view(np.uint8)
    closed = change._voted(change._voted(mask, 1), 9)
    assert np.array_equal(change._voted(closed, 5), cv2.medianBlur(close(mask, 3, 3), 3))


@pytest.mark.parametrize("shape", [(30, 40), (900, 1000)])
def test_the_reference_learns_only_under_the_mask(shape):
    reference = Reference([np.full(shape, 100, np.uint8)])
    reference.learn([np.full(shape, 140, np.uint8)], STILL, 0.25, np.uint8([[0, 1], [0, 0]]))
    expected = np.kron([[100, 110], [100, 100]], np.ones((shape[0] // 2, shape[1] // 2)))
    assert np.array_equal(reference.planes[0], expected)


@pytest.mark.parametrize("writable", [True, False])
def test_a_read_only_install_caches_in_the_state_folder_or_nowhere(tmp_path, monkeypatch, writable):
    (source := tmp_path / "loop.py").write_text("def double(x): return 2 * x")
    (blocked := tmp_path / "__pycache__").touch()  # Not even root can make a folder in a file.
    home = tmp_path / "home" if writable else blocked / "home"
    monkeypatch.setenv("XDG_CACHE_HOME", str(blocked))
    monkeypatch.setenv("GAITSTREAM_HOME", str(home))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    double = compiled.compiled((compiled.INTEGER,))(runpy.run_path(str(source))["double"])
    assert (double(21), any(tmp_path.rglob("*.nbc"))) == (42, writable)


def test_the_compiler_is_not_loaded_until_video_is_read():
    modules = "gaitstream.library.identifier, gaitstream.web.app"
    code = f"import sys, {modules}; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
