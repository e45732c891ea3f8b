"""The bodies of the routes that set a site up. No answer has a field for a password."""

from typing import Any

from pydantic import Field

from gaitstream.settings.camera import Polygon
from gaitstream.settings.lines import Line
from gaitstream.web.schemas import Answer, Question


class Camera(Answer):
    name: str
    address: str | None
    """Its URL without the login or the query; null for a local camera or a file."""
    username: str | None
    has_password: bool
    rotation: int | None
    zone: Polygon | None
    ignore: list[Polygon]
    lines: dict[str, Line]
    link: str | None
    fingerprint: str | None


class Sink(Answer):
    known_only: bool


class Mqtt(Sink):
    host: str
    port: int | None
    username: str | None
    has_password: bool
    tls: bool
    discovery: bool


class Webhook(Sink):
    name: str
    address: str
    """Its URL's scheme and host. The path may be a secret."""


class Setup(Answer):
    file: str
    """The config file, which need not exist yet."""
    writable: bool
    problems: list[str]
    cameras: list[Camera]
    mqtt: Mqtt | None
    webhooks: list[Webhook]


class Change(Question):
    """A field that is left out stays as it is, and null removes it."""

    new: bool = False
    """Refuse to change an entry that exists."""

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"new"})


class Login(Change):
    username: str | None = None
    password: str | None = None
    """A stored password is dropped when the host changes, so that it cannot be sent elsewhere."""


class CameraChange(Login):
    url: str = Field(default="", max_length=2000)
    """rtsp://, rtsps://, http:// or https://. Never a path."""
    rotation: int | None = None
    zone: list[Any] | None = None
    ignore: list[Any] | None = None
    lines: dict[str, Any] | None = None
    link: str | None = None
    fingerprint: str | None = None
    """Of its TLS certificate. A stored one is dropped when the host changes."""


class MqttChange(Login):
    host: str = ""
    port: int | None = None
    tls: bool | None = None
    discovery: bool | None = None
    known_only: bool | None = None


class WebhookChange(Change):
    url: str = ""
    secret: str = ""
    known_only: bool | None = None


class CameraTrial(CameraChange):
    name: str = ""
    """Start from this camera's settings, if there is one of that name."""


class Still(Answer):
    jpeg: str = Field(json_schema_extra={"contentEncoding": "base64"})
    width: int
    """Of the camera's picture. The JPEG may be smaller."""
    height: int


class Inspection(Question):
    name: str
    seconds: float = Field(default=20, gt=0, le=120)


class Report(Answer):
    facts: dict[str, Any]
    """What `gaitstream inspect --json` prints, with `advice`."""
    sheet: str = Field(json_schema_extra={"contentEncoding": "base64"})
    """The contact sheet, as a PNG."""


class SinkTrial(Question):
    name: str
    """`mqtt`, or `webhook:` and the webhook's name."""


class Works(Answer):
    detail: str
