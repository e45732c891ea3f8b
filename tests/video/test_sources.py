"""Arguments, URLs, passwords and camera settings."""

import os
from urllib.parse import quote, unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.errors import SetupError
from gaitstream.settings.load import load_settings
from gaitstream.settings.root import Settings
from gaitstream.video.camera_url import parse_url
from gaitstream.video.clock import Clock
from gaitstream.video.source import source_from, sources_from

PASSWORD = "s3cr@t#5%/x:y"
passwords = st.text(st.sampled_from("aF0@#%/:?&+ é\\[]"), min_size=1, max_size=12)


def sent(address):
    """Return the passwords that a server would be offered."""
    return [unquote(urlsplit(url).password) for url in address.urls()]


def configured(tmp_path, lines):
    config = tmp_path / "config.yaml"
    config.write_text("cameras:\n  door:\n" + "".join(f"    {line}\n" for line in lines))
    return sources_from([], load_settings(config))[0]


@given(passwords)
def test_a_password_works_as_typed_and_percent_encoded(password):
    typed = parse_url(f"rtsp://admin:{password}@cam:554/live?channel=1")
    encoded = parse_url(f"rtsp://admin:{quote(password, safe='')}@cam:554/live?channel=1")
    assert password in sent(typed)
    assert sent(encoded)[0] == password
    assert str(typed) == str(encoded) == "rtsp://cam:554/live"
    assert all(url.endswith("@cam:554/live?channel=1") for url in typed.urls())


@pytest.mark.parametrize(
    ("url", "camera"),
    [
        ("rtsp://10.0.0.5/Streaming/Channels/101", "10.0.0.5/Streaming/Channels/101"),
        (" RTSP://cam:8554/ ", "cam:8554"),
        ("rtsp://[::1]:554/live", "[::1]:554/live"),
        ("rtsp://admin@cam/live", "cam/live"),
        ("rtsp://me@example.org:s3cr@cam/live", "cam/live"),
        ("rtsp://cam/live@2", "cam"),
        ("http://cam/video.cgi?user=admin&pwd=s3cr", "cam/video.cgi"),
        ("rtsp://cam/user=admin_password=s3cr_channel=1.sdp", "cam"),
    ],
)
def test_a_url_is_named_without_its_login(url, camera):
    source = source_from(url, Settings())
    assert (source.kind, source.camera, source.input) == ("live", camera, None)
    assert "s3cr" not in f"{source} {source!r}"


@pytest.mark.parametrize(
    "url",
    [
        f"rstp://admin:{PASSWORD}@cam/live",
        f"rtsp:/admin:{PASSWORD}@cam/live",
        f"admin:{PASSWORD}@cam/live",
        f"rtsp://admin:{PASSWORD}@",
        "rtsp://admin:s3cret",
        f"rtsp://admin:{PASSWORD * 9}@cam/live",
    ],
)
def test_a_mistyped_url_is_refused_without_being_shown(url):
    with pytest.raises(SetupError) as error:
        source_from(url, Settings())
    assert "s3cr" not in str(error.value)


def test_channels_that_differ_only_in_their_query_get_different_names():
    sources = sources_from([f"rtsp://nvr/live?channel={n}" for n in (1, 2)], Settings())
    assert [source.camera for source in sources] == ["nvr/live", "nvr/live-2"]


@pytest.mark.parametrize(("argument", "camera"), [("/dev/video2", "video2"), ("0", "0")])
def test_local_cameras(argument, camera):
    source = source_from(argument, Settings())
    assert (source.kind, source.camera) == ("live", camera)


@pytest.mark.parametrize(
    "saved",
    [(PASSWORD + "\n").encode(), *((PASSWORD + "\r\n").encode(e) for e in ("utf-8-sig", "utf-16"))],
)
def test_a_password_from_a_file(tmp_path, saved):
    (tmp_path / "secret").write_bytes(saved)
    lines = ["source: rtsp://admin@cam/live", f"password_file: {tmp_path / 'secret'}"]
    assert sent(configured(tmp_path, lines).location) == [PASSWORD]


def test_a_password_from_the_environment_is_taken_literally(tmp_path, monkeypatch):
    monkeypatch.setenv("DOOR_PASSWORD", "a%40b")
    lines = ["source: rtsp://cam/live", "username: admin", "password_env: DOOR_PASSWORD"]
    assert sent(configured(tmp_path, lines).location) == ["a%40b"]


def test_a_url_in_the_config_needs_no_quotes(tmp_path):
    source = configured(tmp_path, [f"source: rtsp://admin:{PASSWORD}@cam/live"])
    assert (source.camera, sent(source.location)) == ("door", [PASSWORD])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("password_env: NOT_SET_ANYWHERE", "cameras.door: The variable"),
        ("password_file: /no/such/file", "cameras.door: Cannot read /no/such/file"),
        ("password: s3cret", "no user name"),
        ("zone: [100, 50, 600, 400]", "cameras.door.zone: should be in shares"),
        ("zone: [0.5, 0, 0.5, 1]", "covers no area"),
        ("zone: left half", r"should be \[left, top"),
        ("rotation: 45", "should be 0, 90, 180 or 270"),
        ("pixel_aspect: 0", "cameras.door.pixel_aspect"),
    ],
)
def test_a_wrong_camera_setting_is_named(tmp_path, line, message):
    with pytest.raises(SetupError, match=message):
        configured(tmp_path, ["source: rtsp://cam/live", line])


@pytest.mark.parametrize("ignore", ["[[0, 0, 0.5, 0.25]]", "[0, 0, 0.5, 0.25]"])
def test_regions_are_rectangles_or_polygons(tmp_path, ignore):
    lines = ["source: a.mp4", "zone: [[0, 1], [0.5, 0], [1, 1]]", f"ignore: {ignore}"]
    options = configured(tmp_path, [*lines, "rotation: -90", "pixel_aspect: 4:3"]).options
    assert options.zone == ((0, 1), (0.5, 0), (1, 1))
    assert options.ignore == (((0, 0), (0.5, 0), (0.5, 0.25), (0, 0.25)),)
    assert (options.rotation, options.pixel_aspect) == (270, 4 / 3)


def test_a_misspelt_camera_and_no_source_at_all():
    with pytest.raises(SetupError, match="Did you mean corridor"):
        source_from("coridor", Settings(cameras={"corridor": {"source": "rtsp://cam"}}))
    with pytest.raises(SetupError, match="No source"):
        sources_from([], Settings())


@given(st.lists(st.none() | st.floats(-1e6, 1e6) | st.sampled_from([0.0, 0.04, 0.08])))
def test_time_always_increases(stamps_s):
    clock = Clock(0.04)
    times_s = [clock.tick(stamp_s)[0] for stamp_s in stamps_s]
    assert times_s == sorted(set(times_s))


def test_a_late_stamp_does_not_stretch_time():
    clock = Clock(0.04)
    ticks = [clock.tick(stamp_s) for stamp_s in (0, 0.04, 0.12, 0.08, 0.16)]
    assert ticks[-1] == (pytest.approx(0.16), False)


def test_steadily_slow_video_is_not_a_run_of_breaks():
    clock = Clock(0.04)
    assert not any([clock.tick(float(second))[1] for second in range(40)][20:])


def test_a_latin_1_name_is_valid_text_in_events():
    name = os.fsdecode("Zoë.mp4".encode("latin-1"))
    source = source_from(name, Settings())
    assert (source.input, str(source.path)) == ("Zo\ufffd.mp4", name)
    assert source_from(f"rtsp://127.0.0.1/{name}", Settings()).camera == "127.0.0.1/Zo\ufffd.mp4"
