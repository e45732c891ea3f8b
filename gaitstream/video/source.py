"""What an argument or a configured camera refers to. Imports no video library."""

import os
import re
import ssl
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

from gaitstream.errors import SetupError
from gaitstream.settings.camera import CameraSettings, ViewOptions
from gaitstream.settings.root import Settings
from gaitstream.text import printable
from gaitstream.video.camera_url import TLS_PORTS, CameraUrl, is_url, parse_url

FILE_CAMERA = "file"
"""The camera name of a file or folder that is not a configured camera."""

_DEVICE = re.compile(r"/dev/video\d+|/dev/v4l/.+")
_FRIGATE_NAME = re.compile(r"[\w-]+")


@dataclass(frozen=True, slots=True)
class Source:
    """A video file, a folder of silhouettes or a live camera. `str` and `repr` hide passwords."""

    camera: str
    kind: Literal["file", "folder", "live"]
    location: str | CameraUrl
    """A path as typed, a local camera, or a network address."""
    options: ViewOptions = field(default_factory=ViewOptions, hash=False)
    following: tuple["Source", ...] = ()
    """Files that carry this one on, and are read with it as one feed."""
    ca_file: Path | None = None
    """The authority of a camera's TLS certificate, in place of the system's."""
    fingerprint: str | None = None
    """That of the only certificate to trust, in place of any authority."""

    @property
    def input(self) -> str | None:
        """A file or folder as it was typed, made valid text; None for a live camera."""
        return None if self.kind == "live" else printable(str(self.location))

    @property
    def path(self) -> Path:
        return Path(os.path.expanduser(str(self.location)))  # noqa: PTH111 (pathlib's can raise)

    def __str__(self) -> str:
        return self.camera if self.kind == "live" else str(self.location)


def all_cameras(settings: Settings) -> dict[str, CameraSettings]:
    """Return the config file's cameras and Frigate's. Raises SetupError if those are not known."""
    if settings.frigate is None:
        return settings.cameras
    from gaitstream.frigate.cameras import cameras_with_frigates  # Spares others httpx's import.

    return cameras_with_frigates(settings.frigate, settings.cameras)


def known_cameras(settings: Settings) -> dict[str, CameraSettings]:
    """Return as many of them as can be had, for those who do not need a camera's video."""
    try:
        return all_cameras(settings)
    except SetupError:
        return settings.cameras


def source_from(argument: str, settings: Settings) -> Source:
    """Return the source for a configured camera's name, a URL, a local camera or a path.

    A file that does not exist is still a source: reading it raises the InputError.
    """
    bare = _FRIGATE_NAME.fullmatch(argument) and not os.path.exists(argument)  # noqa: PTH110
    cameras = all_cameras(settings) if bare or argument in settings.cameras else settings.cameras
    if argument in cameras:
        return _configured(argument, cameras[argument])
    ingest = settings.ingest
    options = ViewOptions(rotation=ingest.rotation, pixel_aspect=ingest.pixel_aspect)
    if is_url(argument):
        address = parse_url(argument)
        return Source(printable(address.name), "live", address, options)
    source = _local(argument, options)
    near = get_close_matches(argument, cameras, 1, 0.8)
    if near and source.kind == "file" and not source.path.suffix and not os.path.exists(argument):  # noqa: PTH110
        raise SetupError(f"There is no camera or file named {argument}. Did you mean {near[0]}?")
    return source


def sources_from(arguments: Sequence[str], settings: Settings) -> list[Source]:
    """Return a source for each argument, or with none, for each configured camera."""
    if not (arguments := arguments or list(all_cameras(settings))):
        raise SetupError(
            "No source. Name a file or a camera's URL, or add `cameras` to the config."
        )
    sources = []
    seen = Counter[str]()
    for source in (source_from(argument, settings) for argument in arguments):
        if source.kind == "live":  # Channels of one recorder may differ only in what is hidden.
            seen[source.camera] += 1
            if seen[source.camera] > 1:
                source = replace(source, camera=f"{source.camera}-{seen[source.camera]}")
        sources.append(source)
    only_live = all(source.kind == "live" for source in sources)
    if only_live and (settings.ingest.start or settings.ingest.camera):
        raise SetupError("--start and --camera are for files. Name a live camera in the config.")
    return sources


def as_camera(file: Source, camera: str, settings: Settings) -> Source:
    """Return a file as that camera's: with its name and, if it is configured, its view."""
    if camera not in (cameras := known_cameras(settings)):
        return replace(file, camera=printable(camera))
    return replace(file, camera=camera, options=_view_of(cameras[camera]))


def joined(sources: Sequence[Source]) -> Source:
    """Return video files as one source."""
    if other := next((source for source in sources if source.kind != "file"), None):
        raise SetupError(f"--join is for video files, and {other} is not one.")
    return replace(sources[0], following=tuple(sources[1:]))


def _local(text: str, options: ViewOptions) -> Source:
    source = Source(FILE_CAMERA, "file", text, options)
    # os.path answers False where pathlib raises, as for a name that is too long.
    if text and os.path.isdir(source.path):  # noqa: PTH112
        return replace(source, kind="folder")
    if _DEVICE.fullmatch(text) or (re.fullmatch(r"\d", text) and not source.path.exists()):
        return Source(printable(Path(text).name), "live", text, options)
    if re.search(r":.*@", text) and not os.path.exists(source.path):  # noqa: PTH110
        raise SetupError("A source looks like a URL with a login, but does not start with rtsp://.")
    return source


def _view_of(camera: CameraSettings) -> ViewOptions:
    return ViewOptions(**{key: getattr(camera, key) for key in ViewOptions.model_fields})


def _configured(name: str, camera: CameraSettings) -> Source:
    options = _view_of(camera)
    assert camera.source is not None
    text = camera.source.get_secret_value()
    try:
        if not is_url(text):
            return replace(_local(text, options), camera=name)
        address = parse_url(text, camera.username, _password(camera))
        if (camera.ca_file or camera.fingerprint) and address.scheme not in TLS_PORTS:
            key = "ca_file" if camera.ca_file else "fingerprint"
            raise SetupError(
                f"It has a {key}, so its source should start with rtsps:// or https://."
            )
        return Source(name, "live", address, options, (), _ca_file(camera), camera.fingerprint)
    except SetupError as error:
        raise SetupError(f"cameras.{name}: {error}") from None


def _ca_file(camera: CameraSettings) -> Path | None:
    if camera.ca_file is None:
        return None
    path = camera.ca_file.expanduser()
    try:
        ssl.create_default_context(cafile=path)
    except OSError as error:
        why = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise SetupError(f"Cannot use {path} as its ca_file: {why}.") from None
    return path


def _password(camera: CameraSettings) -> str | None:
    if camera.password_env is not None:
        if camera.password_env not in os.environ:
            raise SetupError("The variable that password_env names is not set.")
        return os.environ[camera.password_env]
    if camera.password_file is not None:
        try:
            content = camera.password_file.expanduser().read_bytes()
        except OSError as error:
            raise SetupError(f"Cannot read {camera.password_file}: {error.strerror}.") from None
        encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        return content.decode(encoding, "surrogateescape").rstrip("\r\n")
    return None if camera.password is None else camera.password.get_secret_value()
