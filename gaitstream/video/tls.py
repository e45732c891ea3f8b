"""Check a camera's TLS certificate before its login is sent.

FFmpeg can check one against authorities. A camera's own is often expired or names another host, and
FFmpeg cannot trust it by its fingerprint, so it then reads through a tunnel that does.
"""

import selectors
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

from gaitstream.certificates import pinned, shown_fingerprint
from gaitstream.video.camera_url import TLS_PORTS, CameraUrl
from gaitstream.video.source import Source

RECORD_BYTES = 2**14
"""The most that a TLS record holds, so that a read leaves nothing behind in OpenSSL."""
POLL_S = 0.05


def checking_options(ca_file: Path | None) -> dict[str, str]:
    """Return FFmpeg's options to trust `ca_file`, or with none, the system's authorities."""
    # PyAV's build looks for the system's where the machine that built it had them.
    authorities = ca_file or ssl.get_default_verify_paths().cafile
    return {"tls_verify": "1"} | ({"ca_file": str(authorities)} if authorities else {})


def explain_refusal(source: Source, timeout_s: float) -> str | None:
    """Return why a camera's certificate is refused and the next step, or None if it is not."""
    camera = source.location
    if not isinstance(camera, CameraUrl) or camera.scheme not in TLS_PORTS:
        return None
    authority = "its ca_file" if source.ca_file else "a trusted authority"
    why = f"is not from {authority}, has expired or is for another host. If it is its own"
    try:
        if source.fingerprint:
            context = pinned(source.fingerprint)
            why = "has changed. If the camera was reset or replaced"
        else:
            context = ssl.create_default_context(cafile=source.ca_file)
        _connect(camera, context, timeout_s).close()
    except ssl.SSLCertVerificationError:
        found = shown_fingerprint(*_address(camera), timeout_s)
        return f"its certificate {why}, set `fingerprint` in the camera's settings to {found}"
    except OSError:
        pass
    return None


@contextmanager
def tunnel(
    camera: CameraUrl, fingerprint: str, timeout_s: float
) -> Iterator[tuple[CameraUrl, dict[str, str]]]:
    """Yield the camera's plain address on loopback, and the options that FFmpeg needs for it.

    A connection that was made within the block lasts until either end closes it.
    """
    context, failures = pinned(fingerprint), list[OSError]()

    class Relay(BaseRequestHandler):
        def handle(self) -> None:
            try:
                far = _connect(camera, context, timeout_s)
            except OSError as error:
                failures.append(error)
                return
            with far, suppress(OSError):
                _carry(self.request, far)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(POLL_S,), daemon=True).start()
        near = f"127.0.0.1:{server.server_address[1]}"
        # A proxy that the environment names would get the login in plain text.
        options = {"http_proxy": "none", "headers": f"Host: {camera.host}\r\n"}
        try:
            yield replace(camera, scheme=camera.scheme.removesuffix("s"), host=near), options
        except Exception as error:
            raise (failures[0] if failures else error) from None
        finally:
            server.shutdown()


def _address(camera: CameraUrl) -> tuple[str, int]:
    parts = urlsplit(f"//{camera.host}")
    try:
        return parts.hostname or "", parts.port or TLS_PORTS[camera.scheme]
    except ValueError as error:
        raise OSError(0, str(error)) from None


def _connect(camera: CameraUrl, context: ssl.SSLContext, timeout_s: float) -> ssl.SSLSocket:
    host, port = _address(camera)
    with socket.create_connection((host, port), timeout_s) as plain:
        return context.wrap_socket(plain, server_hostname=host)


def _carry(near: socket.socket, far: ssl.SSLSocket) -> None:
    """Pass bytes both ways on one thread, since two may not share a TLS connection."""
    far.setblocking(False)
    with selectors.DefaultSelector() as selector:
        selector.register(near, selectors.EVENT_READ, (near, far))
        selector.register(far, selectors.EVENT_READ, (far, near))
        while True:
            for source, sink in (key.data for key, _ in selector.select()):
                with suppress(ssl.SSLWantReadError):  # Part of a record, or one that holds no data.
                    if not (data := source.recv(RECORD_BYTES)):
                        return
                    sink.sendall(data)
