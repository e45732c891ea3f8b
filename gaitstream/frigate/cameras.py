"""Frigate's cameras, as if they were in the config file."""

import json
import logging
import re
from contextlib import closing, suppress
from difflib import get_close_matches
from functools import cache
from hashlib import sha256
from typing import Any
from urllib.parse import quote, urlsplit

from pydantic import BaseModel, SecretStr, TypeAdapter, ValidationError

from gaitstream.errors import SetupError
from gaitstream.frigate.api import Frigate, FrigateError
from gaitstream.home import state_folder
from gaitstream.settings.camera import CameraSettings, Polygon, Region
from gaitstream.settings.frigate import FrigateSettings

log = logging.getLogger(__name__)

RESTREAM_PORT = 8554
_RESTREAMED = re.compile(r"rtsp://(?:[^/]*@)?(?:127\.0\.0\.1|localhost):8554/([^?]+)")


class Found(BaseModel):
    """What is needed of one camera. It holds no address or password."""

    stream: str | None
    zones: list[Polygon]


_FOUND = TypeAdapter(dict[str, Found])


def cameras_with_frigates(
    frigate: FrigateSettings, own: dict[str, CameraSettings]
) -> dict[str, CameraSettings]:
    """Add Frigate's cameras to those of the config file, whose own keys win."""
    found, cameras = found_cameras(frigate), dict(own)
    asked = [*frigate.cameras, *(name for name, each in own.items() if each.source is None)]
    for name in asked:
        if name not in found:
            near = get_close_matches(name, found, 1, 0)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise SetupError(f"Frigate has no enabled camera named {name}.{hint}")
    for name in dict.fromkeys([*(frigate.cameras or found), *asked]):
        camera = own.get(name) or CameraSettings()
        if frigate.zones and camera.zone is None and found[name].zones:
            camera = camera.model_copy(update={"zone": _one_polygon(found[name].zones)})
        if camera.source is not None:
            cameras[name] = camera
        elif stream := found[name].stream:
            source = SecretStr(f"{_restream(frigate)}/{quote(stream)}")
            cameras[name] = camera.model_copy(update={"source": source})
        else:
            _lacks_a_stream(name, required=name in asked)
    return cameras


@cache
def _lacks_a_stream(name: str, *, required: bool) -> None:
    text = (
        f"Frigate's camera {name} has no go2rtc stream. "
        f"Add one in Frigate, or give cameras.{name}.source."
    )
    if required:
        raise SetupError(text)
    log.warning("%s", text)


@cache
def found_cameras(settings: FrigateSettings) -> dict[str, Found]:
    """Ask once in a process. The last answer serves while Frigate is down, as after a power cut."""
    name = f"frigate-{sha256(settings.url.encode()).hexdigest()[:12]}.json"
    try:
        with closing(Frigate(settings)) as frigate:
            found = _read_config(frigate.config())
    except FrigateError as error:
        try:
            found = _FOUND.validate_json((state_folder() / name).read_bytes())
        except (OSError, SetupError, ValidationError):
            raise SetupError(f"Cannot get Frigate's cameras: {error}") from None
        log.warning("Using the cameras that Frigate last had: %s", error)
        return found
    with suppress(OSError, SetupError):  # An ingest worker may have no folder to write in.
        path, text = state_folder() / name, _FOUND.dump_json(found)
        if not path.exists() or path.read_bytes() != text:
            path.write_bytes(text)
    return found


def _read_config(config: dict[str, Any]) -> dict[str, Found]:
    try:
        streams = config.get("go2rtc", {}).get("streams", {})
        return {
            name: Found(stream=_stream_of(name, camera, streams), zones=_zones_of(camera))
            for name, camera in config["cameras"].items()
            if camera.get("enabled", True)
        }
    except (LookupError, TypeError, AttributeError, ValueError, ZeroDivisionError):
        raise FrigateError("its config is not as expected", "Check frigate.url") from None


def _stream_of(name: str, camera: dict[str, Any], streams: dict[str, Any]) -> str | None:
    """Prefer the stream that is recorded. The one for detection is often small and slow."""
    inputs = camera.get("ffmpeg", {}).get("inputs", [])
    inputs = sorted(inputs, key=lambda each: "record" not in each.get("roles", ()))
    read = [match[1] for each in inputs if (match := _RESTREAMED.match(each.get("path", "")))]
    named = [*read, name, *camera.get("live", {}).get("streams", {}).values()]
    known = [stream for stream in named if stream in streams]
    return min(known, key=lambda stream: stream.endswith("_sub"), default=None)


def _zones_of(camera: dict[str, Any]) -> list[Polygon]:
    zones = []
    for zone in camera.get("zones", {}).values():
        if zone.get("enabled", True) and "person" in (zone.get("objects") or ["person"]):
            given = zone["coordinates"]
            numbers = json.loads(f"[{given if isinstance(given, str) else ','.join(given)}]")
            if max(numbers) > 1:  # Older configs are in the pixels of the detect stream.
                size = camera["detect"]["width"], camera["detect"]["height"]
                numbers = [min(number / size[index % 2], 1) for index, number in enumerate(numbers)]
            zones.append(TypeAdapter(Region).validate_python(",".join(map(str, numbers))))
    return zones


def _one_polygon(zones: list[Polygon]) -> Polygon:
    """Return the rectangle around several zones, so that a walk between them is not cut up."""
    if len(zones) == 1:
        return zones[0]
    xs, ys = zip(*(corner for zone in zones for corner in zone), strict=True)
    left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    return (left, top), (right, top), (right, bottom), (left, bottom)


def _restream(settings: FrigateSettings) -> str:
    if settings.restream:
        return settings.restream.get_secret_value().rstrip("/")
    host = urlsplit(settings.url).hostname or ""
    return f"rtsp://{f'[{host}]' if ':' in host else host}:{RESTREAM_PORT}"
