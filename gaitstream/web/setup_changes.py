"""From what the API is asked to the keys of the config file that change."""

from typing import Any
from urllib.parse import urlsplit

from gaitstream.errors import InputError, SetupError
from gaitstream.gallery.store import ConflictError
from gaitstream.settings.camera import CameraSettings
from gaitstream.settings.load import Key
from gaitstream.settings.sinks import MqttSettings, WebhookSettings
from gaitstream.text import clean_text
from gaitstream.video.camera_url import SCHEMES, CameraUrl, is_url, parse_url
from gaitstream.web.setup_schemas import CameraChange, Change, MqttChange, WebhookChange

MAX_NAME_LENGTH = 100
PASSWORDS = ("password", "password_env", "password_file")

Fields = dict[str, Any]


def entry(section: str, name: str, change: Change, old: object, fields: Fields) -> dict[Key, Any]:
    """Return the keys that give a named camera or webhook these fields."""
    if old and change.new:
        raise ConflictError(f"There already is one named {name}. Choose another name.")
    if not old and (name != clean_text(name, "A name", MAX_NAME_LENGTH) or not name.strip(".")):
        raise InputError("Give a name, with no stray spaces.")
    if not old:
        return {(section, name): {key: value for key, value in fields.items() if value is not None}}
    # What is set comes before what is removed, so that the entry is never empty.
    ordered = sorted(fields.items(), key=lambda pair: pair[1] is None)
    return {(section, name, key): value for key, value in ordered}


def address_of(camera: CameraSettings) -> CameraUrl | None:
    text = camera.source.get_secret_value() if camera.source else ""
    try:
        return parse_url(text) if is_url(text) else None
    except SetupError:
        return None


def camera_fields(change: CameraChange, old: CameraSettings | None) -> Fields:
    fields = change.given()
    url = fields.pop("url", None)
    before = address_of(old) if old else None
    if "password" in fields:
        fields = dict.fromkeys(PASSWORDS) | fields
    if url is not None or old is None:
        address = _network_address(url or "")
        fields = {"source": str(url).strip()} | fields
        moved = before is None or (before.scheme, before.host) != (address.scheme, address.host)
        if moved or any(address.passwords):
            fields |= {key: fields.get(key) for key in PASSWORDS}
        if moved:
            fields.setdefault("fingerprint", None)
        if address.user and not fields.get("username"):
            fields["username"] = None
        elif before and not moved and not address.user and not _has_password(old):
            # The login was in the old URL, which the user was never shown.
            kept = {"username": before.user, "password": next(iter(before.passwords), None)}
            fields |= {key: value for key, value in kept.items() if value and key not in fields}
    return fields | ({"ignore": None} if fields.get("ignore") == [] else {})


def _has_password(camera: CameraSettings | None) -> bool:
    return camera is not None and any(getattr(camera, key) is not None for key in PASSWORDS)


def has_password(camera: CameraSettings) -> bool:
    address = address_of(camera)
    return _has_password(camera) or bool(address and any(address.passwords))


def _network_address(url: str) -> CameraUrl:
    if not is_url(url):
        raise InputError(f"Give the camera's URL, starting with one of {'://, '.join(SCHEMES)}://.")
    try:
        return parse_url(url)
    except SetupError as error:
        raise InputError(str(error)) from None


def mqtt_keys(change: MqttChange, old: MqttSettings | None) -> dict[Key, Any]:
    fields = change.given()
    if old and any(
        fields.get(key, getattr(old, key)) != getattr(old, key) for key in ("host", "port")
    ):
        fields.setdefault("password", None)
    return {("mqtt", key): value for key, value in fields.items()}


def webhook_fields(change: WebhookChange) -> Fields:
    fields = change.given()
    return fields | ({"secret_env": None} if "secret" in fields else {})


def origin_of(webhook: WebhookSettings) -> str:
    parts = urlsplit(webhook.url.get_secret_value())
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
