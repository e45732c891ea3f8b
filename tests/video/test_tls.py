"""Cameras that sign their own certificates."""

import pytest

from gaitstream.errors import SetupError, SourceError
from gaitstream.settings.root import Settings
from gaitstream.video.container import open_container
from gaitstream.video.source import source_from
from tests.support.certificates import self_signed
from tests.support.rtsp import RtspServer
from tests.video import servers
from tests.video.clips import pictures, write


def camera(url, ca_file=None):
    return source_from("door", Settings(cameras={"door": {"source": url, "ca_file": ca_file}}))


def opens(url, ca_file=None):
    container, stream = open_container(camera(url, ca_file), None)
    with container:
        return next(container.demux(stream)).size > 0


@pytest.fixture
def certificate(tmp_path):
    return self_signed(tmp_path / "camera")


@pytest.fixture(params=["https", "rtsps"])
def url(request, certificate, tmp_path):
    if request.param == "https":
        with servers.serving(servers.mjpeg(pictures(), 25), certificate.server_context) as server:
            yield f"https://{server.host}/video"
    else:
        with RtspServer(tmp_path, certificate=certificate) as server:
            server.publish(write(tmp_path / "walk.mp4", pictures()[:25]))
            yield f"rtsps://127.0.0.1:{server.tls_port}/door"


def test_a_certificate_is_checked_only_against_a_ca_file(url, certificate, tmp_path):
    assert opens(url)
    assert opens(url, certificate.file)
    with pytest.raises(SourceError, match="certificate does not match"):
        opens(url, self_signed(tmp_path / "other").file)


def test_a_ca_file_that_cannot_work_is_refused_at_the_start(certificate):
    with pytest.raises(SetupError, match="should start with rtsps"):
        camera("rtsp://127.0.0.1/door", certificate.file)
    with pytest.raises(SetupError, match="no PEM certificate"):
        camera("rtsps://127.0.0.1/door", certificate.key)
    with pytest.raises(SetupError, match="No such file"):
        camera("rtsps://127.0.0.1/door", "missing.pem")
