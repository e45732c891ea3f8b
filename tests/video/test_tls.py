"""Cameras that sign their own certificates."""

import ssl
from hashlib import sha256
from itertools import islice
from pathlib import Path

import pytest

from gaitstream.errors import SetupError, SourceError
from gaitstream.settings.root import Settings
from gaitstream.video.container import open_container
from gaitstream.video.source import source_from
from tests.support.certificates import self_signed
from tests.support.needs import free_port
from tests.support.rtsp import USER, RtspServer
from tests.video import servers
from tests.video.clips import pictures, write


def camera(url, ca_file=None, **more):
    settings = {"source": url, "ca_file": ca_file, **more}
    return source_from("door", Settings(cameras={"door": settings}))


def opens(url, ca_file=None, **more):
    """Read on for a while, since a tunnel stops listening once the camera is open."""
    container, stream = open_container(camera(url, ca_file, **more), None)
    with container:
        return sum(packet.size > 0 for packet in islice(container.demux(stream), 15)) == 15


def fingerprint_of(certificate):
    return sha256(ssl.PEM_cert_to_DER_cert(Path(certificate.file).read_text())).hexdigest()


@pytest.fixture
def certificate(request, tmp_path):
    return self_signed(tmp_path / "camera", getattr(request, "param", "IP:127.0.0.1"))


@pytest.fixture(params=["https", "rtsps"])
def url(request, certificate, tmp_path):
    if request.param == "https":
        with servers.serving(servers.mjpeg(pictures(), 25), certificate.server_context) as server:
            yield f"https://{server.host}/video"
    else:
        with RtspServer(tmp_path, "sesame", certificate) as server:
            server.publish(write(tmp_path / "walk.mp4", pictures()[:25]))
            yield f"rtsps://{USER}:sesame@127.0.0.1:{server.tls_port}/door"


def test_the_systems_authorities_are_trusted_or_else_the_ca_file(
    url, certificate, tmp_path, monkeypatch
):
    with pytest.raises(SourceError, match="not from a trusted authority"):
        opens(url)
    assert opens(url, certificate.file)
    monkeypatch.setenv("SSL_CERT_FILE", certificate.file)
    assert opens(url)
    with pytest.raises(SourceError, match="not from its ca_file"):
        opens(url, self_signed(tmp_path / "other").file)


@pytest.mark.parametrize("certificate", ["DNS:another-host"], indirect=True)
def test_the_fingerprint_in_the_error_opens_a_camera_of_any_name(url, certificate, monkeypatch):
    right = fingerprint_of(certificate)
    with pytest.raises(SourceError, match=f"another host.*`fingerprint`.* {right}"):
        opens(url, certificate.file)
    with pytest.raises(SourceError, match=f"has changed.* {right}"):
        opens(url, fingerprint="0" * 64)
    with servers.serving(servers.hanging_up) as proxy:
        monkeypatch.setenv("http_proxy", f"http://{proxy.host}")
        monkeypatch.setenv("no_proxy", "")
        assert opens(url, fingerprint=right.upper())
    assert not proxy.calls_s


@pytest.mark.parametrize("scheme", ["https", "rtsps"])
def test_only_a_trusted_camera_is_sent_the_login(scheme, certificate):
    logins = []
    asking = servers.asking_for_a_password(logins)
    with servers.serving(asking, certificate.server_context) as server:
        url = f"{scheme}://admin:sesame@{server.host}/door"
        for trust in ({}, {"fingerprint": "0" * 64}):
            with pytest.raises(SourceError, match="its certificate"):
                opens(url, **trust)
        with pytest.raises(SourceError, match="its certificate"):
            open_container(source_from(url, Settings()), None)
        assert not logins
        with pytest.raises(SourceError, match="refused the user name or password"):
            opens(url, fingerprint=fingerprint_of(certificate))
    assert set(logins) == {"admin:sesame"}


def test_other_faults_are_not_blamed_on_the_certificate():
    for trust in ({}, {"fingerprint": "0" * 64}):
        with pytest.raises(SourceError, match="connection refused"):
            opens(f"rtsps://127.0.0.1:{free_port()}/door", **trust)


def test_trust_that_cannot_work_is_refused_at_the_start(certificate):
    with pytest.raises(SetupError, match="should start with rtsps"):
        camera("rtsp://127.0.0.1/door", certificate.file)
    with pytest.raises(SetupError, match="fingerprint, so its source should start"):
        camera("http://127.0.0.1/door", fingerprint="0" * 64)
    with pytest.raises(SetupError, match="no PEM certificate"):
        camera("rtsps://127.0.0.1/door", certificate.key)
    with pytest.raises(SetupError, match="No such file"):
        camera("rtsps://127.0.0.1/door", "missing.pem")
