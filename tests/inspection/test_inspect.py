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
from gaitstream.synthetic.video import film, write_video
from gaitstream.video.source import source_from
from tests.extraction.walks import approach
from tests.support.command import gaitstream
from tests.support.rtsp import USER, RtspServer
from tests.vision import faults

SIZE = (340, 200)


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
    assert (walk["direction"], report["width"], report["fps"]) == ("left", SIZE[0], 25)
    assert walk["period_s"] == pytest.approx(Person().period_s, rel=0.05)
    assert report["advice"] == ["The placement is good."]
    told = [line for line in result.stderr.splitlines() if not line.endswith("%")]  # If it is slow.
    assert told == ["Wrote inspect.png and seen.mp4"]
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
    assert "340x200, 25.0 fps, 3.0 s" in result.stdout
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
        (
            Scene((Passage(Person(), floor=1.15),), SIZE),
            "1 of 1 gave no walk: the person's feet are cut off",
        ),
        (Scene((Passage(Person()),), SIZE, fps=7), "The frame rate is too low at 7 fps"),
    ],
)
def test_advice_names_the_fault(tmp_path, scene, advice):
    [line] = advise(watched(film(tmp_path / "clip.mp4", scene))[0])
    assert line.startswith(advice)


def advice_on(folder, frames):
    record = watched(write_video(folder / "clip.mp4", frames))[0]
    return record, " ".join(advise(record))


def test_repeated_frames_do_not_count_towards_the_rate(tmp_path):
    scene = Scene((Passage(Person()),), SIZE)
    record, advice = advice_on(tmp_path, (scene.frame(n * 7 // 25 / 7) for n in range(170)))
    assert (record.fps, record.stated_fps) == pytest.approx((7, 25), abs=0.5)
    assert advice.startswith("The frame rate is too low at 7 fps")


def test_hidden_legs_are_named(tmp_path):
    wall = faults.in_front(np.s_[146:])
    _, advice = advice_on(
        tmp_path, (wall(f, 0) for f in Scene((Passage(Person()),), SIZE).frames())
    )
    assert "legs are hidden" in advice


def test_specks_beside_a_near_walker_are_not_small_walkers(tmp_path):
    frames = list(Scene((Passage(Person(), height=1.3, floor=1.4),), SIZE).frames())
    for number, image in enumerate(frames[25:]):
        for x in (30, 200, 400):
            image[170:195, x + number // 3 % 9 :][:, :12] = 20
    _, advice = advice_on(tmp_path, frames)
    assert "feet are cut off" in advice
    assert "too small" not in advice


def test_a_placement_is_not_good_while_limbs_come_and_go(tmp_path):
    scene = Scene((Passage(Person()),), SIZE)
    frames = list(scene.frames())
    for image in frames[::6]:
        image[:75] = scene.background[:75]
    record, advice = advice_on(tmp_path, frames)
    assert record.walks
    assert "outlines are poor" in advice


def test_the_camera_s_height_comes_from_how_a_walker_grows(tmp_path):
    empty, colours = Scene(size=(400, 300)), Passage(Person()).colours
    frames = [empty.frame(index / 25) for index in range(200)]
    for index, image in enumerate(frames[100:]):
        approach(image, Person(), index / 25, 20, 7.0, colours)
    assert advice_on(tmp_path, frames)[0].camera_height_m == pytest.approx(1.6, abs=0.3)


def test_a_camera_that_is_not_level_is_not_called_high(tmp_path):
    scene = Scene((Passage(Person(), height=0.4, floor=0.7),), (400, 300))
    record, advice = advice_on(tmp_path, (faults.rolled(10)(f, 0) for f in scene.frames()))
    assert (record.roll_deg, record.camera_height_m) == (pytest.approx(10, abs=1), None)
    assert advice == "The placement is good."


def test_a_walk_behind_a_pillar_is_one_row_of_the_sheet(tmp_path):
    pillar = faults.in_front(np.s_[:, 200:265])
    frames = (pillar(image, 0) for image in Scene((Passage(Person()),), SIZE).frames())
    record, _ = advice_on(tmp_path, frames)
    assert record.tally.tracks > len(record.trails) == 1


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
