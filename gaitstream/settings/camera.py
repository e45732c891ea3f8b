"""Settings of each camera, and of ingest as a whole."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from gaitstream.settings.fingerprint import Fingerprint
from gaitstream.settings.lines import Line
from gaitstream.settings.link import checked_link
from gaitstream.settings.section import Section

Polygon = tuple[tuple[float, float], ...]
"""Corners as (x, y), in shares of the upright picture's width and height."""

USUAL_FPS = 25.0
"""For a folder of silhouettes, or a file with no usable timing, whose rate nobody has given."""


def _is_flat(parts: Sequence[Any]) -> bool:
    """Say whether these are numbers, and not corners or whole regions."""
    return not any(isinstance(part, list | tuple) or "," in str(part) for part in parts)


def _corners(region: Any) -> Any:
    """Turn a rectangle into a polygon, and read Frigate's `x,y,x,y,...`."""
    if isinstance(region, str) and "," in region:
        region = [part.strip() for part in region.split(",")]
    if (
        isinstance(region, list | tuple)
        and len(region) > 4
        and not len(region) % 2
        and _is_flat(region)
    ):
        return list(zip(region[::2], region[1::2], strict=True))
    if not isinstance(region, list | tuple):
        raise ValueError("should be [left, top, right, bottom] or a list of [x, y] corners")
    if len(region) != 4 or any(isinstance(part, list | tuple) for part in region):
        return region
    left, top, right, bottom = region
    return ((left, top), (right, top), (right, bottom), (left, bottom))


def _inside_picture(corners: Polygon) -> Polygon:
    if not all(0 <= share <= 1 for corner in corners for share in corner):
        raise ValueError("should be in shares of the picture from 0 to 1, not in pixels")
    if len(corners) < 3 or any(len(set(axis)) < 2 for axis in zip(*corners, strict=True)):
        raise ValueError("covers no area")
    return corners


def _quarter_turns(degrees: int) -> int:
    if degrees % 90:
        raise ValueError("should be 0, 90, 180 or 270")
    return degrees % 360


def _several(regions: Any) -> Any:
    """Take a lone region as a list of one."""
    flat = isinstance(regions, list | tuple) and regions and _is_flat(regions)
    return [regions] if flat or isinstance(regions, str) else regions


def _ratio(value: Any) -> Any:
    """Read `4:3` and `4/3`, as video tools print them."""
    if isinstance(value, str) and (parts := re.fullmatch(r"(\d+)[:/]([1-9]\d*)", value)):
        return int(parts[1]) / int(parts[2])
    return value


def _past(moment: datetime) -> datetime:
    if moment.year < 1971:
        raise ValueError("should be a time of filming, such as '2030-01-31 08:00'")
    if moment.year > 9000 or moment.astimezone(UTC) > datetime.now(UTC) + timedelta(minutes=1):
        raise ValueError("is in the future. With no zone, it is this machine's local time")
    return moment.astimezone(UTC)


Region = Annotated[Polygon, BeforeValidator(_corners), AfterValidator(_inside_picture)]


class Geometry(Section):
    """How to make a source's picture upright and true to shape."""

    rotation: Annotated[int, AfterValidator(_quarter_turns)] | None = Field(
        default=None,
        description="Degrees to turn the picture clockwise. Replaces the video's rotation tag.",
    )
    pixel_aspect: Annotated[float | None, BeforeValidator(_ratio)] = Field(
        default=None,
        ge=0.25,
        le=4,
        description="Width of a pixel over its height, before rotation. Replaces the video's tag.",
    )


class ViewOptions(Geometry):
    """What to watch in a source's picture."""

    zone: Region | None = Field(
        default=None,
        description="The part to watch: [left, top, right, bottom] or [x, y] corners, from 0 to 1.",
    )
    ignore: Annotated[tuple[Region, ...], BeforeValidator(_several)] = Field(
        default=(), description="Parts to leave out, each written like `zone`."
    )
    lines: dict[Annotated[str, Field(min_length=1, max_length=100)], Line] = Field(
        default={}, description="Named [lines](cameras.md#lines) that walks cross, in or out."
    )


class CameraSettings(ViewOptions):
    source: SecretStr | None = Field(
        default=None,
        description="An RTSP or HTTP URL, a local camera, or a file. Only Frigate's need none.",
    )
    username: str | None = Field(default=None, description="Replaces the URL's user name.")
    password: SecretStr | None = Field(default=None, description="Replaces the URL's password.")
    password_env: str | None = Field(
        default=None, description="The environment variable that holds the password."
    )
    password_file: Path | None = Field(
        default=None, description="The file that holds the password."
    )
    fingerprint: Fingerprint | None = Field(
        default=None, description="Trust only the TLS certificate with this SHA-256 fingerprint."
    )
    ca_file: Path | None = Field(
        default=None, description="Trust this certificate authority instead of the system's."
    )
    link: Annotated[str, AfterValidator(checked_link)] | None = Field(
        default=None,
        description="A [URL of a moment](cameras.md#linking-to-your-recorder) in your recorder.",
    )

    @model_validator(mode="after")
    def _one_password(self) -> Self:
        if (
            sum(way is not None for way in (self.password, self.password_env, self.password_file))
            > 1
        ):
            raise ValueError("give only one of password, password_env and password_file")
        return self


class IngestSettings(Geometry):
    """Its rotation and pixel aspect hold for sources that are not configured cameras."""

    fps: float | None = Field(
        default=None,
        ge=1,
        le=240,
        description="The true frame rate of files and folders. Overrules their own, or else 25.",
    )
    join: bool = Field(default=False, description="Read the given files in order as one feed.")
    start: Annotated[datetime, AfterValidator(_past)] | None = Field(
        default=None, description="When the first given file starts. The others follow on from it."
    )
    camera: str | None = Field(
        default=None, min_length=1, description="The camera that filmed the given files."
    )
    again: bool = Field(default=False, description="Read files that are already in the history.")
    skip_empty: bool = Field(default=True, description="Decode only keyframes while nothing moves.")
    hardware: Literal["cuda", "qsv", "vaapi", "drm", "amf", "videotoolbox"] | None = Field(
        default=None, description="Decode on this kind of device instead of the CPU."
    )
