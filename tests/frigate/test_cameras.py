"""Taking cameras from Frigate."""

import re
import subprocess

import pytest

from gaitstream.errors import SetupError
from gaitstream.frigate.cameras import found_cameras
from gaitstream.settings.root import Settings
from gaitstream.video.source import source_from, sources_from
from tests.support.certificates import self_signed
from tests.support.frigate import PASSWORD, standing_in

TRIANGLE = ((0.1, 0.2), (0.9, 0.2), (0.5, 1.0))
CONFIG = {
    "go2rtc": {"streams": dict.fromkeys(["front", "front_sub", "yard", "old"], "rtsp://*:*@cam")},
    "cameras": {
        "door": {
            "ffmpeg": {
                "inputs": [
                    {"path": "rtsp://127.0.0.1:8554/front_sub", "roles": ["detect"]},
                    {"path": "rtsp://127.0.0.1:8554/front?video", "roles": ["record"]},
                ]
            },
            "zones": {
                "path": {"coordinates": "0.1,0.2,0.9,0.2,0.5,1"},
                "road": {"coordinates": "0,0,1,0,1,0.2", "objects": ["car"]},
            },
        },
        "yard": {
            "detect": {"width": 1000, "height": 500},
            "zones": {
                "a": {"coordinates": "100,100,300,100,300,400"},
                "b": {"coordinates": ["500,200", "900,200", "900,500"]},
            },
        },
        "shed": {"ffmpeg": {"inputs": [{"path": "rtsp://*:*@cam/1", "roles": ["detect"]}]}},
        "old": {"enabled": False},
    },
}


@pytest.fixture(autouse=True)
def _configured(frigate):
    frigate.config = CONFIG
    found_cameras.cache_clear()


def cameras(frigate, own=None, **more):
    settings = Settings(frigate=frigate.settings | more, cameras=own or {})
    return {source.camera: source for source in sources_from([], settings)}


def test_an_address_and_a_login_are_enough(frigate, caplog):
    found = cameras(frigate, url=f"{frigate.url}/api/")
    assert {name: str(source.location) for name, source in found.items()} == {
        "door": "rtsp://127.0.0.1:8554/front",
        "yard": "rtsp://127.0.0.1:8554/yard",
    }
    assert found["door"].options.zone is None
    assert "shed has no go2rtc stream" in caplog.text


def test_zones_on_request_and_the_config_files_own_keys_win(frigate):
    line = {"from": [0, 0.5], "to": [1, 0.5], "inside": "left"}
    own = {"door": {"lines": {"step": line}}, "shed": {"source": "rtsp://127.0.0.1/shed"}}
    found = cameras(frigate, own, zones=True, restream="rtsp://me:secret@127.0.0.1:1/")
    assert (found["door"].options.zone, [*found["door"].options.lines]) == (TRIANGLE, ["step"])
    assert found["door"].location.urls() == ["rtsp://me:secret@127.0.0.1:1/front"]
    assert found["yard"].options.zone == ((0.1, 0.2), (0.9, 0.2), (0.9, 1.0), (0.1, 1.0))
    assert str(found["shed"].location) == "rtsp://127.0.0.1/shed"
    assert [*cameras(frigate, cameras="yard")] == ["yard"]


def test_frigates_zone_format_is_taken_anywhere():
    text = "0.1,0.2, 0.9,0.2, 0.5,1"
    for ignore in (text, [text]):
        camera = Settings(cameras={"a": {"source": "x", "zone": text, "ignore": ignore}}).cameras[
            "a"
        ]
        assert (camera.zone, camera.ignore) == (TRIANGLE, (TRIANGLE,))


@pytest.mark.parametrize(
    ("own", "more", "message"),
    [
        ({}, {"password": "wrong"}, r"refused the login \(401\). Check frigate.username"),
        ({}, {"username": None, "password": None}, "asks for a login"),
        ({}, {"cameras": ["dor"]}, "no enabled camera named dor. Did you mean door"),
        ({"old": {"rotation": 90}}, {}, "no enabled camera named old"),
        ({}, {"cameras": ["shed"]}, "no go2rtc stream"),
    ],
)
def test_a_mistake_is_named(frigate, own, more, message):
    with pytest.raises(SetupError, match=message):
        cameras(frigate, own, **more)


def test_the_last_cameras_serve_while_frigate_is_down(frigate, home, tmp_path):
    frigate.down = True
    with pytest.raises(SetupError, match="answered 502"):
        cameras(frigate)
    assert source_from(str(tmp_path), Settings(frigate=frigate.settings)).kind == "folder"
    frigate.down = False
    before = cameras(frigate)
    frigate.down = True
    found_cameras.cache_clear()
    assert cameras(frigate) == before
    assert not any(PASSWORD in file.read_text() for file in home.glob("frigate*"))


def test_no_login_is_sent_until_its_own_certificate_is_trusted(tmp_path):
    with standing_in(self_signed(tmp_path / "frigate", "DNS:another.example")) as frigate:
        frigate.config = CONFIG
        with pytest.raises(SetupError, match="not from a trusted authority") as refusal:
            cameras(frigate)
        with pytest.raises(SetupError, match="not for this host name"):
            cameras(frigate, ca_file=tmp_path / "frigate.pem")
        with pytest.raises(SetupError, match="has changed"):
            cameras(frigate, fingerprint="ab" * 32)
        assert not frigate.tokens
        offered = re.search(r"config set frigate.fingerprint (\w+)`", str(refusal.value))[1]
        asking = ["x509", "-noout", "-fingerprint", "-sha256", "-in", tmp_path / "frigate.pem"]
        shown = subprocess.check_output(["openssl", *asking], text=True)
        assert offered == shown.partition("=")[2].strip().replace(":", "").lower()
        assert cameras(frigate, fingerprint=shown)


def test_a_certificate_from_an_authority_needs_no_fingerprint(tmp_path, monkeypatch):
    with standing_in(certificate := self_signed(tmp_path / "frigate")) as frigate:
        frigate.config = CONFIG
        assert cameras(frigate, ca_file=certificate.file)
        monkeypatch.setenv("SSL_CERT_FILE", certificate.file)
        assert cameras(frigate)
        assert len(frigate.tokens) == 2
