"""One connection to an MQTT broker, on which every message is confirmed."""

import logging
import ssl
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.reasoncodes import ReasonCode

from gaitstream.settings.sinks import MqttSettings
from gaitstream.sinks.sink import SinkError, tls_context

log = logging.getLogger(__name__)

TIMEOUT_S = 5.0
KEEPALIVE_S = 20
"""The broker publishes the last will after one and a half times this much silence."""
CHECK_BROKER = "Check that the broker is running, and check mqtt.host, mqtt.port and mqtt.tls"
_DONE = ReasonCode(PacketTypes.UNSUBACK)


class RefusedError(SinkError):
    """The broker is there, and does not let this user write to a topic."""


class Connection:
    """Speaks MQTT 5, the only version in which a broker says that it has refused a message.

    The broker ends an older connection with the same `client_id` before it accepts this one. So
    that one's last will, `offline` on the topic `will`, cannot come after this one's `online`.
    """

    def __init__(self, settings: MqttSettings) -> None:
        self.will_was_published = False
        """The will's topic last said `offline`, though this connection is alive."""
        self._settings = settings
        self._tls = tls_context(settings) if settings.tls or settings.ca_file else None
        self._client: Client | None = None
        self._answers: SimpleQueue[ReasonCode | None] = SimpleQueue()

    @property
    def is_open(self) -> bool:
        return self._client is not None and self._client.is_connected()

    def open(self, client_id: str, will: str | None = None) -> None:
        answer = self._connect(MQTTProtocolVersion.MQTTv5, client_id, will)
        if answer is None or answer == "Unsupported protocol version":
            answer = self._connect(MQTTProtocolVersion.MQTTv311, client_id, will)
            if answer is not None and not answer.is_failure:
                log.warning("The MQTT broker lacks MQTT 5, so it cannot report a refused message")
        if answer is None:
            raise self._lost("the broker hung up")
        if answer.is_failure:
            self.close()
            raise SinkError(
                f"the broker refused the login: {answer}", "Check mqtt.username and mqtt.password"
            )
        if will is not None and self._client is not None:
            self._client.message_callback_add(will, self._hear_will)
            self._client.subscribe(will)
            self._answer()

    def close(self) -> None:
        if self._client is not None:
            self._client.disconnect()
            self._client.loop_stop()
            self._client = None

    def publish(self, topic: str, payload: str, *, retain: bool = False) -> None:
        """Return once the broker has the message. A retained empty one deletes the topic."""
        if self._client is None or self._client.publish(topic, payload, 1, retain).rc:
            raise self._lost()
        if (answer := self._answer()).is_failure:
            raise RefusedError(
                f"the broker refused a message ({answer})",
                f"Let mqtt.username write to {self._branch(topic)}/# in the broker's ACL",
            )

    def read_retained(self, filters: Sequence[str]) -> dict[str, str]:
        """Return what the broker retains, as far as this user may read it."""
        if self._client is None:
            raise self._lost()
        heard: dict[str, str] = {}

        def hear(_client: Client, _data: Any, message: MQTTMessage) -> None:
            if message.retain:
                heard[message.topic] = message.payload.decode(errors="replace")

        self._client.on_message = hear
        self._client.subscribe([(each, 0) for each in filters])
        self._answer()
        # The retained messages follow the subscription, so they come before the next answer.
        self._client.unsubscribe(list(filters))
        self._answer()
        self._client.on_message = None
        return dict(heard)

    def _connect(
        self, version: MQTTProtocolVersion, client_id: str, will: str | None
    ) -> ReasonCode | None:
        """Start a new client each time: an old one would resend what the stream resends too."""
        self.close()
        settings = self._settings
        client = self._client = Client(
            CallbackAPIVersion.VERSION2, client_id, protocol=version, reconnect_on_failure=False
        )
        answers = self._answers = SimpleQueue()
        client.on_connect = client.on_publish = lambda *given: answers.put(given[3])
        client.on_subscribe = client.on_unsubscribe = lambda *_: answers.put(_DONE)
        client.on_disconnect = lambda *_: answers.put(None)
        if will is not None:
            client.will_set(will, "offline", qos=1, retain=True)
        if settings.username is not None:
            password = settings.password.get_secret_value() if settings.password else None
            client.username_pw_set(settings.username, password)
        if self._tls:
            client.tls_set_context(self._tls)
        port = settings.port or (8883 if self._tls else 1883)
        try:
            client.connect(settings.host, port, KEEPALIVE_S)
            client.loop_start()
            return answers.get(timeout=TIMEOUT_S)
        except ssl.SSLCertVerificationError as error:
            raise self._lost(str(error), "Name its authority in mqtt.ca_file") from None
        except (OSError, UnicodeError, Empty) as error:
            raise self._lost(str(error) or "the broker does not answer") from None

    def _answer(self) -> ReasonCode:
        """Wait for the answer to the one request that is under way."""
        with suppress(Empty):
            if (answer := self._answers.get(timeout=TIMEOUT_S)) is not None:
                return answer
        raise self._lost()

    def _lost(
        self, reason: str = "the connection to the broker was lost", next_step: str = CHECK_BROKER
    ) -> SinkError:
        self.close()
        return SinkError(reason, next_step)

    def _hear_will(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        self.will_was_published = message.payload == b"offline"

    def _branch(self, topic: str) -> str:
        """Return the prefix that a topic lies under. The rest of it may hold a name."""
        prefix = self._settings.prefix.rstrip("/")
        return prefix if topic.startswith(f"{prefix}/") else self._settings.discovery_prefix
