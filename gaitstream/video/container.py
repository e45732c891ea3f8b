"""Open a file or a camera with FFmpeg, and say in plain words why that failed."""

import errno
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from ssl import SSLError
from typing import Any

import av
import cv2
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.video.stream import VideoStream

from gaitstream.errors import SourceError
from gaitstream.video import tls
from gaitstream.video.camera_url import CameraUrl
from gaitstream.video.reading import MAX_PIXELS, TOO_LARGE
from gaitstream.video.source import Source

OPEN_TIMEOUT_S = 4.0
"""For connecting, and again for the first data, so that a mute camera is noticed within 10 s."""
SILENCE_S = 5.0
"""A camera that sends no video for this long is lost. It is five frames of the slowest."""
READ_TIMEOUT_S = SILENCE_S + 1
"""Must come later: on a timeout FFmpeg gives up its last packet, which looks like life."""
LIVE_PROBE_US = 200_000
"""FFmpeg would otherwise study a stream for 5 s before it gives the first packet."""

FORMATS = (
    "asf,av1,avi,dhav,dv,flv,gif,h264,hevc,ivf,jpeg_pipe,m4v,matroska,mjpeg,mov,mpeg,mpegts,"
    "mpegvideo,mpjpeg,mxf,nut,obu,ogg,rm,wtv,yuv4mpegpipe"
)
"""Formats that hold their own video. A playlist could make FFmpeg open other files and hosts."""

PHOTO = "it is a photo, and a gait needs a video of someone walking"

_ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
"""PyAV 18, the last for Python 3.11, refuses metadata that is not UTF-8 unless told not to."""

# Which of a camera's options apply is known only once it has answered, or redirected.
warnings.filterwarnings("ignore", "The demuxer did not use", module=__name__)

_LIVE_CAUSES: dict[type[Exception], str] = {
    av.error.HTTPUnauthorizedError: "it refused the user name or password",
    av.error.HTTPForbiddenError: "it refused the user name or password",
    av.error.HTTPNotFoundError: "it has no stream at that path",
    av.error.ExitError: "it does not answer",
    FileNotFoundError: "there is no such device",
    TimeoutError: "it does not answer",
    av.error.InvalidDataError: "it does not answer with video",
    av.error.ArgumentError: "it does not answer with video in a supported format",
    av.error.EOFError: "it hung up",
    SSLError: "it does not answer with TLS 1.2 or later",
}
_FILE_CAUSES: dict[type[Exception], str] = {
    av.error.InvalidDataError: "it is not a video, or is cut short before its index",
    av.error.ArgumentError: "it is not a video in a supported format",
    av.error.EOFError: "it ends before the first frame",
}


def open_container(source: Source, hardware: str | None) -> tuple[InputContainer, VideoStream]:
    """Return the open container and its main video stream, or raise SourceError."""
    try:
        container = _open(source, HWAccel(hardware, None, False) if hardware else None)
    except (av.FFmpegError, OSError, RuntimeError, NotImplementedError) as error:
        hint = f". Try it without ingest.hardware: {hardware}" if hardware else ""
        why = cause(error, live=source.kind == "live")
        if hardware and hardware not in (devices := decoding_devices()):
            why = f"this build of PyAV decodes only on: {', '.join(['the CPU', *devices])}"
        # EIO is all that FFmpeg says of a certificate that it refuses.
        if isinstance(error, SSLError) or getattr(error, "errno", None) == errno.EIO:
            why = tls.explain_refusal(source, OPEN_TIMEOUT_S) or why
        raise SourceError(source, PHOTO if _is_picture(source) else why + hint) from None
    stream = container.streams.best("video")
    if not isinstance(stream, VideoStream):
        problem = "it holds no video"
    elif stream.codec_context is None:
        problem = "its codec is unknown, or it is encrypted"
    elif stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
        problem = TOO_LARGE
    elif source.kind == "live" and container.duration and container.size:
        problem = "it is a recording, not a camera. Download it and name the file"
    else:
        return container, stream
    container.close()
    raise SourceError(source, problem)


def demuxed(container: InputContainer, *streams: VideoStream) -> "Iterator[av.Packet[Any]]":
    """Yield the packets of these streams, or with none, of all."""
    with suppress(IndexError):  # From PyAV after the last one, if a stream has appeared on the way.
        yield from container.demux(*streams)


def decoding_devices() -> list[str]:
    """Return the kinds of device on which PyAV can decode H.264. It is built with more."""
    return sorted({each.device_type.name for each in av.Codec("h264", "r").hardware_configs})


def _is_picture(source: Source) -> bool:
    """Tell by the content. OpenCV takes only names that are valid UTF-8."""
    name = str(source.path)
    known = source.kind == "file" and name.isprintable() and os.path.isfile(name)  # noqa: PTH113
    return known and cv2.haveImageReader(name)


def cause(error: Exception, live: bool = False) -> str:
    """Explain an error without its own text, which holds the URL and its password."""
    causes = _LIVE_CAUSES if live else _FILE_CAUSES
    known = next((text for kind, text in causes.items() if isinstance(error, kind)), None)
    text = known or getattr(error, "strerror", None) or "it cannot be decoded"
    return text[0].lower() + text[1:]


def _open(source: Source, hardware: HWAccel | None) -> InputContainer:
    location = source.location
    if isinstance(location, CameraUrl):
        checked = tls.checking_options(source.ca_file)  # Even plain HTTP may redirect to HTTPS.
        if source.fingerprint is None:
            return _open_network(location, checked, hardware)
        with tls.tunnel(location, source.fingerprint, OPEN_TIMEOUT_S) as (near, tunnelled):
            return _open_network(near, checked | tunnelled, hardware)
    if source.kind == "live" and sys.platform == "darwin":
        return _open_url(location, {"framerate": "30"}, hardware, "avfoundation")
    if source.kind == "live":
        device = f"/dev/video{location}" if location.isdigit() else location
        return _open_url(device, {}, hardware, "v4l2")
    if source.path.is_file() and source.path.stat().st_size == 0:
        raise SourceError(source, "the file is empty")
    options = {"protocol_whitelist": "file", "format_whitelist": FORMATS}
    return _open_url(f"file:{source.path}", options, hardware)


def _open_network(
    camera: CameraUrl, tls_options: dict[str, str], hardware: HWAccel | None
) -> InputContainer:
    options = {
        "protocol_whitelist": "tcp,tls,http,https,rtp",
        "format_whitelist": f"{FORMATS},rtsp",
        "fpsprobesize": "0",
        "analyzeduration": str(LIVE_PROBE_US),
        **tls_options,
    }
    if camera.scheme.startswith("rtsp"):
        options |= {"rtsp_transport": "tcp", "allowed_media_types": "video"}
    *likelier, last = camera.urls()
    for url in likelier:
        with suppress(av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError):
            return _open_url(url, options, hardware)
    return _open_url(last, options, hardware)


def _open_url(
    url: str, options: dict[str, str], hardware: HWAccel | None, form: str | None = None
) -> InputContainer:
    container: InputContainer = av.open(
        url,
        "r",
        form,
        container_options=options,
        hwaccel=hardware,
        timeout=None if url.startswith("file:") else (OPEN_TIMEOUT_S, READ_TIMEOUT_S),
        **_ANY_METADATA,
    )
    return container
