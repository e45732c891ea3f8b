"""Cameras, MQTT and webhooks. The config file is the one record, and these routes edit it."""

import json
import subprocess
import sys
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Request
from pydantic import ValidationError

from gaitstream.errors import InputError, SetupError
from gaitstream.gallery.store import NotFoundError
from gaitstream.settings.camera import CameraSettings
from gaitstream.settings.editing import edit, is_writable
from gaitstream.settings.following import Following
from gaitstream.settings.load import Key
from gaitstream.sinks.configured import try_sink
from gaitstream.video.source import known_cameras, source_from
from gaitstream.video.still import as_jpeg, first_frame
from gaitstream.web import setup_changes as changes
from gaitstream.web import setup_schemas as schemas

T = TypeVar("T")

INSPECT_GRACE_S = 90
"""Beyond the footage itself: to start, to connect and to draw the sheet."""

router = APIRouter(prefix="/setup", tags=["setup"])


def _config(request: Request) -> Following:
    config: Following = request.app.state.config
    config.refresh(at_once=True)
    return config


Config = Annotated[Following, Depends(_config)]


@router.get("")
def read_setup(config: Config) -> schemas.Setup:
    """The cameras and sinks that are set up."""
    settings, mqtt = config.current, config.current.mqtt
    return schemas.Setup.model_validate(
        {
            "file": str(config.path),
            "writable": is_writable(config.path),
            "problems": config.problems,
            "cameras": [_camera(name, camera) for name, camera in known_cameras(settings).items()],
            "mqtt": mqtt and vars(mqtt) | {"has_password": mqtt.password is not None},
            "webhooks": [
                {"name": name, "address": changes.origin_of(hook), "known_only": hook.known_only}
                for name, hook in settings.webhooks.items()
            ],
        }
    )


@router.put("/cameras/{name:path}")
def put_camera(name: str, change: schemas.CameraChange, config: Config) -> schemas.Setup:
    """Add a camera or change one. Other cameras are not disturbed."""
    old = known_cameras(config.current).get(name)
    keys = changes.entry("cameras", name, change, old, changes.camera_fields(change, old))
    # The rest of a login may be in a variable that only the ingest worker has.
    whole = old is None or change.password is not None
    edit(config.path, keys, lambda settings: whole and source_from(name, settings))
    return _saved(config)


@router.delete("/cameras/{name:path}")
def remove_camera(name: str, config: Config) -> schemas.Setup:
    """Remove a camera. Its past walks stay."""
    _named(config.current.cameras, name)
    return _save(config, {("cameras", name): None})


@router.put("/mqtt")
def put_mqtt(change: schemas.MqttChange, config: Config) -> schemas.Setup:
    """Set MQTT up, or change it."""
    return _save(config, changes.mqtt_keys(change, config.current.mqtt))


@router.delete("/mqtt")
def remove_mqtt(config: Config) -> schemas.Setup:
    """Stop sending to MQTT."""
    return _save(config, {("mqtt",): None})


@router.put("/webhooks/{name:path}")
def put_webhook(name: str, change: schemas.WebhookChange, config: Config) -> schemas.Setup:
    """Add a webhook or change one."""
    old, fields = config.current.webhooks.get(name), changes.webhook_fields(change)
    return _save(config, changes.entry("webhooks", name, change, old, fields))


@router.delete("/webhooks/{name:path}")
def remove_webhook(name: str, config: Config) -> schemas.Setup:
    """Remove a webhook."""
    _named(config.current.webhooks, name)
    return _save(config, {("webhooks", name): None})


@router.post("/test-camera")
def try_camera(trial: schemas.CameraTrial, config: Config) -> schemas.Still:
    """One picture from a camera, with any changes that are given. Nothing is saved."""
    old = known_cameras(config.current).get(trial.name)
    fields = (old.model_dump(exclude_unset=True) if old else {}) | changes.camera_fields(trial, old)
    fields.pop("name", None)
    name = trial.name or "the camera"
    with _as_input_error():
        camera = CameraSettings.model_validate({k: v for k, v in fields.items() if v is not None})
        settings = config.current.model_copy(update={"cameras": {name: _networked(camera)}})
        frame = first_frame(source_from(name, settings), settings.ingest)
    height, width = frame.luma.shape
    return schemas.Still(jpeg=b64encode(as_jpeg(frame)).decode(), width=width, height=height)


@router.post("/inspect")
def inspect_camera(asked: schemas.Inspection, config: Config) -> schemas.Report:
    """Watch a camera for a while, as `gaitstream inspect` does. The sheet is not kept."""
    _networked(_named(config.current.cameras, asked.name))
    with TemporaryDirectory() as folder:
        sheet = Path(folder, "sheet.png")
        options = ["--config", config.path, "--sheet", sheet, "--seconds", asked.seconds, "--json"]
        command = [sys.executable, "-P", "-m", "gaitstream", "inspect", *map(str, options)]
        try:
            # In a process of its own, its work does not slow the dashboard.
            done = subprocess.run(
                [*command, "--", asked.name],
                capture_output=True,
                text=True,
                timeout=asked.seconds + INSPECT_GRACE_S,
            )
        except subprocess.TimeoutExpired:
            raise SetupError("The inspection took too long. Is the machine overloaded?") from None
        if not done.stdout:
            raise InputError(done.stderr.strip().rpartition("\n")[2].removeprefix("gaitstream: "))
        picture = b64encode(sheet.read_bytes()).decode()
    return schemas.Report(facts=json.loads(done.stdout), sheet=picture)


@router.post("/test-sink")
def try_a_sink(trial: schemas.SinkTrial, config: Config) -> schemas.Works:
    """Send one `gaitstream.test` event to MQTT or a webhook. If that fails, the answer is 422."""
    _named(config.current.sinks, trial.name)
    with _as_input_error():
        return schemas.Works(detail=try_sink(config.current, trial.name))


def _camera(name: str, camera: CameraSettings) -> dict[str, Any]:
    address = changes.address_of(camera)
    return camera.model_dump(by_alias=True) | {
        "name": name,
        "address": address and str(address),
        "username": camera.username or (address and address.user) or None,
        "has_password": changes.has_password(camera),
    }


def _named(entries: Mapping[str, T], name: str) -> T:
    if name not in entries:
        raise NotFoundError(f"The config file has no {name}.")
    return entries[name]


def _networked(camera: CameraSettings) -> CameraSettings:
    if changes.address_of(camera) is None:
        raise InputError("Only a network camera can be opened here. Use `gaitstream inspect`.")
    return camera


def _save(config: Following, keys: Mapping[Key, Any]) -> schemas.Setup:
    edit(config.path, keys)
    return _saved(config)


def _saved(config: Following) -> schemas.Setup:
    config.refresh(at_once=True)
    return read_setup(config)


@contextmanager
def _as_input_error() -> Iterator[None]:
    """Here a fault in the settings is one of the request, not of the server."""
    try:
        yield
    except SetupError as error:
        raise InputError(str(error)) from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"{fault['loc'][0]}: {fault['msg'].removeprefix('Value error, ')}."
        ) from None
