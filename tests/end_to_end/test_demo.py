"""The demo as a new user meets it, and the other commands on its footage."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from gaitstream.cli.main import COMMANDS
from tests.support.command import ended, gaitstream
from tests.support.needs import free_port, program

ROOT = Path(__file__).parents[2]
TRUTH = ["walker-a", "walker-b", "walker-c", None, "walker-d"]


@pytest.mark.long
def test_the_demo_from_a_wheel_with_no_redis_then_identify(tmp_path, home):
    uv = shutil.which("uv", path=Path(sys.executable).parent) or program("uv")
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert {path.name.split("-")[0] for path in (tmp_path / "site").iterdir()} == {"gaitstream"}
    # `.ci/versions` has the loops compiled afresh. numba takes these only for the same source.
    for compiled in (ROOT / "gaitstream").rglob("*.nb[ic]"):
        (copy := tmp_path / "site" / compiled.relative_to(ROOT)).parent.mkdir(exist_ok=True)
        shutil.copy(compiled, copy)
    env = {
        "PYTHONPATH": str(tmp_path / "site"),
        "PATH": os.devnull,
        "GAITSTREAM_REDIS_URL": f"redis://127.0.0.1:{free_port()}",
    }
    demo = gaitstream("demo", "--json", "--keep", "clips", env=env, cwd=tmp_path)
    assert {walk["input"]: walk["person"] for walk in ended(demo.stdout)} == {
        f"visit-{number}.mp4": name for number, name in enumerate(TRUTH, 1)
    }
    assert re.search(r"visit-2.mp4 +walker-b, in a coat +walker-b +right", demo.stderr)
    assert "generated" in demo.stderr
    assert not list(home.iterdir())

    clips = tmp_path / "clips"
    for name in ("walker-c", "walker-d"):  # The demo has read them all once.
        shutil.rmtree(clips / "people" / name)
    gaitstream("enroll", "--from", clips / "people")
    (clips / "empty.mp4").touch()
    inputs = ["missing.mp4", "./visit-1.mp4", "empty.mp4", "visit-4.mp4"]
    result = gaitstream("identify", "--json", *inputs, cwd=clips, status=1)
    events = [json.loads(line) for line in result.stdout.splitlines()]
    assert sorted((e["data"]["input"], e["type"], e["data"]["person"]) for e in events) == [
        ("./visit-1.mp4", "gaitstream.walk.ended", "walker-a"),
        ("./visit-1.mp4", "gaitstream.walk.identified", "walker-a"),
        ("visit-4.mp4", "gaitstream.walk.ended", None),
    ]
    faults = [line for line in result.stderr.splitlines() if line.startswith("gaitstream:")]
    assert sorted(re.search(r"\w+\.mp4", line)[0] for line in faults) == [
        "empty.mp4",
        "missing.mp4",
    ]


def test_identify_refuses_an_empty_gallery_a_camera_and_a_wrong_setting_in_one_line(tmp_path):
    (config := tmp_path / "site.yaml").write_text("recognition: {metod: combined}")
    for arguments, message in [
        (["walk.mp4"], "gallery is empty"),
        (["rtsp://user:hunter2@127.0.0.1:1/door"], "live camera"),
        (["walk.mp4", "--config", config], "Did you mean recognition.method?"),
    ]:
        result = gaitstream("identify", *arguments, status=2)
        (line,) = result.stderr.splitlines()
        assert message in line
        assert "hunter2" not in line


def test_help_lists_every_command_and_loads_no_heavy_library():
    result = gaitstream("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert re.findall(r"^  ([a-z]+) ", result.stdout, re.MULTILINE)[-len(COMMANDS) :] == [*COMMANDS]
    imported = set(re.findall(r"\| +(\w+)$", result.stderr, re.MULTILINE))
    assert "click" in imported
    assert not imported & {"numpy", "cv2", "av", "sklearn", "pydantic", "redis", "rich", "fastapi"}
