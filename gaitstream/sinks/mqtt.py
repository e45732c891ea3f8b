"""Publish events, and each camera's last person, to an MQTT broker."""

import json
import ssl
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from gaitstream.events import CameraEvent, ErasedEvent, Event, WalkEvent
from gaitstream.settings.sinks import MqttSettings
from gaitstream.sinks.sink import Filter, SinkError
from gaitstream.sinks.topics import Topics

TIMEOUT_S = 5.0
KEEPALIVE_S = 20
"""The broker publishes the last will after one and a half times this much silence."""
WALK_FACTS = {"person", "person_id", "reason", "score", "threshold", "direction", "ended_at"}
"""What the retained `walk` topic holds, and Home Assistant shows as attributes."""


class Mqtt:
    """Publishes at QoS 1, and waits for the broker to confirm each message.

    The file `retained` notes whose name each camera's topics hold, by id, so that an erasure
    finds them after any restart.
    """

    def __init__(self, settings: MqttSettings, cameras: Iterable[str], retained: Path) -> None:
        self._settings = settings
        self._filter = Filter(settings)
        self._topics = Topics(settings.prefix)
        self._cameras = {name for name in cameras if name in (settings.cameras or [name])}
        self._retained_path = retained
        self._retained: dict[str, str] = {}
        if retained.exists():
            self._retained = json.loads(retained.read_bytes())
        secure = settings.tls or settings.ca_file is not None
        self._tls = ssl.create_default_context(cafile=settings.ca_file) if secure else None
        self._client: Client | None = None

    def ready(self) -> None:
        if self._client is not None and self._client.is_connected():
            return
        self._drop()
        self._connect()
        self._publish(self._topics.available, "online", retain=True)
        for camera in self._cameras:
            self._announce(camera)

    def send(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, ErasedEvent):
                self._erase(event.data.person_id)
            if self._filter.admits(event):
                self._forward(event)

    def close(self) -> None:
        if self._client is not None and self._client.is_connected():
            with suppress(SinkError):  # A clean disconnection sends no last will.
                self._publish(self._topics.available, "offline", retain=True)
        self._drop()

    def _forward(self, event: Event) -> None:
        if not isinstance(event, ErasedEvent) and event.data.camera not in self._cameras:
            self._announce(event.data.camera)
            self._cameras.add(event.data.camera)
        payload = self._filter.payload(event)
        if isinstance(event, CameraEvent):
            topic = self._topics.camera(event.data.camera, "status")
            self._publish(topic, event.data.status, retain=True)
        elif isinstance(event, WalkEvent):
            walk = event.data
            if walk.person_id is not None:
                self._remember(self._retained | {walk.camera: walk.person_id})
            self._show(walk.camera, walk.person, walk.model_dump_json(include=WALK_FACTS))
            if walk.person is not None:
                self._publish(self._topics.person(walk.person), payload)
        self._publish(self._topics.events, payload)

    def _connect(self) -> None:
        """Start a new client each time: an old one would resend what the stream resends too."""
        settings = self._settings
        client = self._client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        answers: SimpleQueue[ReasonCode] = SimpleQueue()
        client.on_connect = lambda _client, _data, _flags, reason, _more: answers.put(reason)
        client.will_set(self._topics.available, "offline", qos=1, retain=True)
        password = settings.password.get_secret_value() if settings.password else None
        client.username_pw_set(settings.username, password)
        if self._tls:
            client.tls_set_context(self._tls)
        try:
            client.connect(
                settings.host, settings.port or (8883 if self._tls else 1883), KEEPALIVE_S
            )
            client.loop_start()
            answer = answers.get(timeout=TIMEOUT_S)
        except (OSError, UnicodeError, Empty) as error:
            raise SinkError(str(error) or "the broker does not answer") from None
        if answer.is_failure:
            raise SinkError(f"the broker refused the login: {answer}")

    def _drop(self) -> None:
        if self._client is not None:
            self._client.disconnect()
            self._client.loop_stop()
            self._client = None

    def _publish(self, topic: str, payload: str, *, retain: bool = False) -> None:
        if self._client is not None:
            with suppress(RuntimeError):  # paho's word for a lost connection.
                message = self._client.publish(topic, payload, qos=1, retain=retain)
                message.wait_for_publish(TIMEOUT_S)
                if message.is_published():
                    return
        self._drop()
        raise SinkError("the connection to the broker was lost")

    def _announce(self, camera: str) -> None:
        if self._settings.discovery:
            announcements = self._topics.announcements(camera, self._settings.discovery_prefix)
            for topic, payload in announcements.items():
                self._publish(topic, payload, retain=True)

    def _show(self, camera: str, person: str | None, facts: str) -> None:
        self._publish(self._topics.camera(camera, "walk"), facts, retain=True)
        self._publish(self._topics.camera(camera, "person"), person or "unknown", retain=True)

    def _erase(self, person_id: str) -> None:
        """Overwrite rather than delete, so that Home Assistant's sensor loses the name too."""
        for camera, shown in self._retained.items():
            if shown == person_id:
                self._show(camera, None, "{}")
        self._remember({key: id_ for key, id_ in self._retained.items() if id_ != person_id})

    def _remember(self, retained: dict[str, str]) -> None:
        if retained != self._retained:
            draft = self._retained_path.with_suffix(".draft")
            draft.write_text(json.dumps(retained))
            draft.replace(self._retained_path)
            self._retained = retained
