import os
import re
from pathlib import Path

import pytest

from gaitstream.errors import SetupError
from gaitstream.settings.load import load_settings

CONFIGS = sorted((Path(__file__).parents[2] / "configs").glob("*.yaml"))


@pytest.fixture
def load(tmp_path):
    def from_text(text, encoding="utf-8", **options):
        path = tmp_path / "site.yaml"
        path.write_bytes(text.encode(encoding))
        return load_settings(path, **options)

    return from_text


def test_flags_beat_variables_which_beat_the_file(load, monkeypatch):
    text = "api: {port: 1, host: file}\nlog: {level: debug}"
    monkeypatch.setenv("GAITSTREAM_API_PORT", "2")
    monkeypatch.setenv("GAITSTREAM_API_HOST", "variable")
    settings = load(text, flags={"api.port": 3, "api.host": None})
    assert (settings.api.port, settings.api.host, settings.log.level) == (3, "variable", "debug")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("camras: {a: {source: x}}", "unknown setting camras. Did you mean cameras?"),
        ("cameras: {a: {sorce: x}}", "cameras.a.sorce. Did you mean cameras.a.source?"),
        ("method: combined", "Did you mean recognition.method?"),
        ("mqtt: {host: h, prefx: a}", "Did you mean mqtt.prefix?"),
        ("recognition: {method: gabor}", "recognition.method: Input should be 'combined'"),
        ("api: {port: many}", "api.port: Input should be a valid integer"),
        ("mqtt: {port: 1}", "mqtt.host is missing"),
        ("mqtt: {host: 'h:1883'}", "mqtt.host: give the host name alone"),
        ("cameras: [a]", "cameras should hold indented"),
        ("api:\n\tport: 1", "line 2: .* Indent with spaces"),
        ("cameras:\n  a: {source: x}\n  a: {source: y}", "line 3: a is given twice"),
        ("api:\n  port:\xa01\n  host: h", "line 3: the file has no-break spaces"),
        ("```yaml\napi:", "line 1: found a backtick"),
        ("api:\n    port: 1\n  host: h", "line 3: check the indentation"),
        ("just words", "should hold `key: value` lines"),
        ("webhooks: {w: {url: 'http://h/hunter2', secret: hunter2}}", "webhooks.w: the secret"),
        ("webhooks: {w: {url: 'h/hunter2', secret: x}}", "webhooks.w.url: should be an http"),
        ("redis:\n  password: *hunter2", "line 2: .*quotes"),
        ("redis:\n  password: !hunter2", "line 2: .*quotes"),
        ("redis:\n  password: &hunter2", "line 2: .*quotes"),
        ("redis:\n  password: @hunter2", "line 2: .*quotes"),
        ("redis:\n  password: #hunter2", "line 2: .*quotes"),
        ("cameras:\n  a:\n    source: x\n    password: null", "line 4: .*quotes"),
        ("api:\n  token: ~", "line 2: .*quotes"),
        ("cameras:\n  door:\n  gate: {source: x}", "line 2: cameras.door is empty"),
        ("cameras:\n  door:\n  source: x", "line 2: cameras.door is empty"),
        (
            "cameras: {door: {source: x}}\nmqtt: {host: h, cameras: [Door]}",
            ": mqtt.cameras: .* door",
        ),
        ("webhooks:\n  log:", "line 2: webhooks.log is empty"),
        ("api: {port: !!int hunter2}", "Remove the tag"),
        pytest.param("a: " + "[" * 5000 + "]" * 5000, "nested far too deeply", id="deep"),
    ],
)
def test_a_mistake_is_one_line_that_names_its_place_and_no_secret(load, text, message):
    with pytest.raises(SetupError, match=rf"site\.yaml.*{message}") as raised:
        load(text)
    assert not re.search("hunter2|\n", str(raised.value))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_type_it(load, encoding):
    lines = ["---", "cameras:", "  1:", "    source: x", "    password: 0123", "  Tür:"]
    lines += ["    source: y", "mqtt:", "  # host: later", "redis:", "  prefix: no"]
    lines += ["  password:  # from a variable", "  url: null", ""]
    settings = load("\r\n".join(lines), encoding)
    assert list(settings.cameras) == ["1", "Tür"]
    assert settings.cameras["1"].password.get_secret_value() == "0123"
    assert (settings.mqtt, settings.redis.prefix) == (None, "no")


def test_another_encoding_is_named(load):
    with pytest.raises(SetupError, match="not UTF-8"):
        load("cameras: {Tür: {source: x}}", "cp1252")


def test_a_misspelt_variable_is_caught_and_others_are_left(monkeypatch):
    monkeypatch.setenv("GAITSTREAM_REDIS_PORT", "set by Kubernetes")
    monkeypatch.setenv("GAITSTREAM_DOOR_PASSWORD", "for a camera")
    load_settings()
    monkeypatch.setenv("GAITSTREAM_REDIS_URI", "x")
    with pytest.raises(SetupError, match="Did you mean GAITSTREAM_REDIS_URL"):
        load_settings()


@pytest.mark.parametrize("path", CONFIGS, ids=os.path.basename)
def test_the_example_configs_load(path):
    assert load_settings(path) != load_settings()
