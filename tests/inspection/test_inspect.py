"""`gaitstream inspect`."""

import json
import threading

import av
import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from gaitstream.cli.main import main
from gaitstream.inspection.advice import advise
from gaitstream.inspection.record import TRAILS
from gaitstream.inspection.report import watch
from gaitstream.settings.root import Settings
from gaitstream.synthetic.body import Person, silhouettes
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from gaitstream.video.source import source_from
from tests.support.command import gaitstream
from tests.support.rtsp import USER, RtspServer

SIZE = (480, 200)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "走廊 $a_$.mp4"
    return film(path, Scene((Passage(Person()),), size=SIZE))


def watched(path, seconds=None):
    source = source_from(str(path), Settings())
    return watch(source, Settings(), seconds, None, threading.Event(), lambda _: None)


def test_it_writes_a_sheet_a_video_and_a_report(clip, tmp_path):
    result = gaitstream("inspect", clip, "--video", "seen.mp4", "--json", cwd=tmp_path)
    report = json.loads(result.stdout)
    [walk] = report["walks"]
    assert (walk["direction"], report["width"], report["fps"]) == ("left", 480, 25)
    assert walk["period_s"] == pytest.approx(Person().period_s, rel=0.05)
    assert report["advice"] == ["The placement is good."]
    assert result.stderr == "Wrote inspect.png and seen.mp4\n"
    blue, green, red = cv2.split(cv2.imread(str(tmp_path / "inspect.png")).astype(int))
    assert ((red > 200) & (green > 150) & (blue < 90)).sum() > 500  # The golden-ratio lines.
    with av.open(str(tmp_path / "seen.mp4")) as container:
        frames = [frame.to_ndarray(format="gray") for frame in container.decode(video=0)]
    assert len(frames) == report["stages"]["frames"]
    assert frames[0][-100:].max() < 30 < frames[len(frames) // 2][-100:, 128:256].max()


def test_a_damaged_folder_is_reported_and_still_shown(tmp_path):
    (tmp_path / "walk").mkdir()
    for number, mask in enumerate(silhouettes(Person())):
        cv2.imwrite(str(tmp_path / "walk" / f"{number}.png"), mask)
    (tmp_path / "walk" / "9.png").write_bytes(b"")
    result = gaitstream("inspect", "walk", status=1, cwd=tmp_path)
    assert "walks 1" in result.stdout
    assert "9.png" in result.stderr
    assert (tmp_path / "inspect.png").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing.mp4"], 1, "missing.mp4"),
        (["a.mp4", "--sheet", "nowhere/a.png"], 2, "folder is missing"),
        (["a.mp4", "--sheet", "a.pdf"], 2, "should end in .png"),
        (["a.mp4", "--video", "a.mp4"], 2, "would change the source"),
        (["."], 2, "would change the source"),
    ],
)
def test_mistakes_get_one_line_and_leave_no_file(tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["inspect", *arguments])
    assert (result.exit_code, result.stderr.count("\n")) == (status, 1)
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_live_camera_is_watched_for_a_while_and_its_password_is_not_shown(clip, tmp_path):
    with RtspServer(tmp_path, password="sesame") as server:
        server.publish(clip)
        url = server.url(login=f"{USER}:sesame")
        result = gaitstream("inspect", url, "--seconds", 3, cwd=tmp_path)
    assert "480x200, 25.0 fps, 3.0 s" in result.stdout
    assert "sesame" not in result.stdout + result.stderr


def test_it_stops_after_the_given_seconds(clip):
    record, damage = watched(clip, seconds=2)
    assert (record.seconds, damage) == (pytest.approx(2, abs=0.3), None)


@pytest.mark.parametrize(
    ("scene", "advice"),
    [
        (Scene(size=SIZE, seconds=2), "Nothing moved"),
        (Scene((Passage(Person(), height=0.15),), SIZE, seconds=6), "Walkers are too small"),
        (Scene((Passage(Person(), height=0.3),), (240, 200)), "Walkers are too small"),
        (Scene((Passage(Person(), floor=1.15),), SIZE), "Feet are cut off"),
        (Scene((Passage(Person()),), SIZE, fps=7), "The frame rate is too low at 7 fps"),
    ],
)
def test_advice_names_the_fault(tmp_path, scene, advice):
    [line] = advise(watched(film(tmp_path / "clip.mp4", scene))[0])
    assert line.startswith(advice)


def test_the_sheet_keeps_a_bounded_number_of_tracks(tmp_path):
    masks = silhouettes(Person(), fps=10, seconds=2, height_px=64)
    with_gap = np.concatenate([masks, np.zeros_like(masks[:10])])
    for number, mask in enumerate(np.tile(with_gap, (TRAILS + 4, 1, 1))):
        cv2.imwrite(str(tmp_path / f"{number}.png"), mask)
    settings = Settings(ingest={"fps": 10})
    source = source_from(str(tmp_path), settings)
    record, _ = watch(source, settings, None, None, threading.Event(), lambda _: None)
    assert (len(record.walks), len(record.trails)) == (TRAILS + 4, TRAILS)


def test_its_files_are_private_and_replace_no_video(clip, tmp_path):
    sheet, video = tmp_path / "sheet.png", tmp_path / "holiday.mp4"
    video.write_bytes(b"holiday")
    command = ("inspect", clip, "--seconds", 0.5, "--sheet", sheet, "--video", video)
    assert "--force" in gaitstream(*command, status=2).stderr
    assert video.read_bytes() == b"holiday"
    gaitstream(*command, "--force")
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 2
