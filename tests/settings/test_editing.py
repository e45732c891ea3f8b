"""Changing the config file, and following it."""

import codecs
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.errors import InputError
from gaitstream.settings.editing import edit
from gaitstream.settings.file import parse_config
from gaitstream.settings.following import Following
from gaitstream.settings.load import load_settings
from gaitstream.settings.splicing import spliced
from tests.support.command import gaitstream

SITE = (Path(__file__).parents[2] / "configs" / "site.yaml").read_text()
URL = "rtsp://new.example/1"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "site.yaml"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"cameras:\n  a:\n    source: {URL}\n"),
        ("# Only this", f"# Only this\ncameras:\n  a:\n    source: {URL}\n"),
        (
            "cameras:  # None.\n\n# Next.\nlog:\n",
            f"cameras:  # None.\n  a:\n    source: {URL}\n\n# Next.\nlog:\n",
        ),
        ("cameras: {}\n", f"cameras:\n  a:\n    source: {URL}\n"),
        (
            "cameras:\n    a:\n        source: x  # Why.\n",
            f"cameras:\n    a:\n        source: {URL}  # Why.\n",
        ),
        (
            "cameras:\n b:\n  source: >\n   x\n\n# Next.\nlog:\n",
            f"cameras:\n b:\n  source: >\n   x\n\n a:\n   source: {URL}\n# Next.\nlog:\n",
        ),
        (
            '{"cameras": {}}',
            f'{{\n  "cameras": {{\n    "a": {{\n      "source": "{URL}"\n    }}\n  }}\n}}\n',
        ),
    ],
)
def test_a_key_is_set_in_place(path, before, after):
    path.write_text(before)
    edit(path, {("cameras", "a", "source"): URL})
    assert path.read_text() == after


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_adding_and_removing_leaves_the_file_as_it_was_saved(path, encoding):
    path.write_bytes(saved := SITE.replace("\n", "\r\n").encode(encoding))
    path.chmod(0o664)
    edit(path, {("cameras", "no"): {"source": URL, "username": "u", "password": "0123 #"}})
    assert load_settings(path).cameras["no"].password.get_secret_value() == "0123 #"
    edit(path, {("cameras", "no"): None})
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (saved, 0o660)
    assert saved.startswith(codecs.BOM_UTF8) == (encoding == "utf-8-sig")


@given(st.text(min_size=1, max_size=8), st.text(max_size=12))
def test_any_text_stays_text_and_touches_nothing_else(name, password):
    tree = parse_config(SITE)
    text = spliced(SITE, tree, ["cameras", name, "password"], password)
    tree["cameras"].setdefault(name, {})["password"] = password
    assert parse_config(text) == tree
    assert set(SITE.splitlines()) <= set(text.splitlines())


@pytest.mark.parametrize(
    ("text", "key", "value", "cause"),
    [
        (SITE, "cameras.gate.zone", [0, 0, 640, 480], "not in pixels"),
        (SITE, "cameras.gate.sorce", "x", "Did you mean"),
        (SITE, "cameras.gate.link", "javascript:alert(1)", "http"),
        (SITE, "cameras.gate.link", "https://user:secret@nvr.example/", "no login"),
        (SITE, "cameras.gate.link", "https://nvr.example/{start.__class__}", "unknown"),
        ("cameras:\n  a: &same\n    source: x\n  b: *same\n", "cameras.b.source", URL, "anchor"),
    ],
)
def test_a_bad_change_leaves_no_trace(path, text, key, value, cause):
    path.write_text(text)
    with pytest.raises(InputError, match=cause):
        edit(path, {tuple(key.split(".")): value})
    assert (path.read_text(), list(path.parent.iterdir())) == (text, [path])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("# A note.\napi:\n    port:   9000  # And another.\n", None),
        ("api:\n  port: 9001\n", "Restart"),
        ("api:\n  prot: 9000\n", "Did you mean api.port?"),
        (None, "Cannot read"),
    ],
)
def test_a_change_that_cannot_be_followed_is_a_problem(path, text, problem):
    path.write_text("api:\n  port: 9000\n")
    config = Following(load_settings(path, {"api.port": 9500}), path)
    if text is None:
        path.unlink()
    else:
        path.write_text(text)
    assert config.refresh(at_once=True).api.port == 9500
    assert [problem in each for each in config.problems] == ([True] if problem else [])


def test_following_keeps_flags_and_the_sites_settings_and_waits_for_an_editor(path):
    path.write_text("history: {silhouette_hours: 5}")
    started = load_settings(path, {"recognition.method": "gabor-elm", "history.days": 365})
    inherited = started.read_from(path, {**started.origins, "history.days": "file"})
    config = Following(inherited, path)
    path.write_text("")
    assert config.refresh() is inherited
    path.write_text("recognition: {method: combined, wrong_name_rate: 0.001}")
    now = config.refresh(at_once=True)
    assert (now.recognition.method, now.recognition.wrong_name_rate) == ("gabor-elm", 0.001)
    assert (now.history.days, now.history.silhouette_hours) == (365, 24)
    assert now.origins["history.days"] == "site"  # So that it outlasts a restart too.


def test_a_pipe_is_not_read_again(path):
    os.mkfifo(path)
    settings = load_settings()
    assert Following(settings, path).refresh(at_once=True) is settings


def test_the_commands(home, receiver):
    gaitstream(
        "config", "set", "webhooks.log", f"{{url: '{receiver.url}', secret: '{receiver.secret}'}}"
    )
    gaitstream("config", "set", "cameras.door.source", "-", input=f"{home}/none.mp4\n")
    gaitstream("config", "set", "cameras.door", "{password: 0123}")
    assert (home / "config.yaml").read_text().endswith("none.mp4\n    password: 0123\n")
    assert load_settings(home / "config.yaml").sinks.keys() == {"webhook:log"}
    tried = gaitstream("config", "test", status=1)
    assert ("webhook:log: It took" in tried.stdout, "door: Cannot read" in tried.stderr) == (
        True,
        True,
    )
    assert [event["type"] for event in receiver.events] == ["gaitstream.test"]
    assert "missing" in gaitstream("config", "unset", "webhooks.log.url", status=2).stderr
