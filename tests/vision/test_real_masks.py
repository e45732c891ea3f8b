"""Mask error on labelled recordings."""

import numpy as np
from click.testing import CliRunner

from gaitstream.evaluation.masks import folder_errors, main
from gaitstream.synthetic.video import film
from tests.support.needs import data_set
from tests.vision.filming import walk


def test_the_error_is_under_half_of_mog2s():
    for clip, errors in folder_errors(data_set("scenes")).items():
        assert errors["walker"] < 0.5 * min(errors["mog2"], errors["mog2, raw"]), clip


def test_the_command_tells_right_labels_from_wrong_ones(tmp_path):
    scene = walk()
    truth = np.array([scene.truth(index / scene.fps) for index in range(60)])
    for name, masks in (("right", truth), ("wrong", truth[:, ::-1, ::-1])):
        film(tmp_path / f"{name}.mp4", scene)
        np.savez_compressed(tmp_path / f"{name}-masks.npz", masks=masks)
    rows = [
        line.split(" | ") for line in CliRunner().invoke(main, [str(tmp_path)]).output.split("\n")
    ]
    assert float(rows[2][1]) < 0.1
    assert float(rows[3][1]) > 0.8


def test_a_folder_without_labels_is_refused_in_one_line(tmp_path):
    result = CliRunner().invoke(main, [str(tmp_path)])
    assert result.exit_code == 1
    assert result.stderr == f"gaitstream: {tmp_path} holds no NAME-masks.npz.\n"
