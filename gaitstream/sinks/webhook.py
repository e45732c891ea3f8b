"""POST events, signed as Standard Webhooks specifies."""

import base64
import hmac
import time
from collections.abc import Sequence
from urllib.parse import quote

import httpx

from gaitstream import __version__
from gaitstream.events import Event
from gaitstream.settings.sinks import WebhookSettings
from gaitstream.sinks.sink import Filter, SinkError

TIMEOUT_S = 15.0
"""The low end of what Standard Webhooks advises."""
LONGEST_RETRY_AFTER_S = 3600
"""A receiver may ask for a pause, but not silence the sink for good."""


def signature(key: bytes, message_id: str, timestamp: int, body: bytes) -> str:
    """Return the value of the `webhook-signature` header."""
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


class Webhook:
    """Only a 2xx answer counts as delivered. A redirect is not followed."""

    def __init__(self, settings: WebhookSettings) -> None:
        self._url = settings.url.get_secret_value()
        self._key = settings.signing_key()
        self._filter = Filter(settings)
        headers = {
            "content-type": "application/cloudevents+json",
            "user-agent": f"gaitstream/{__version__}",
        }
        self._client = httpx.Client(timeout=TIMEOUT_S, headers=headers)

    def ready(self) -> None:
        """Each request connects by itself."""

    def send(self, events: Sequence[Event]) -> None:
        for event in filter(self._filter.admits, events):
            self._post(event)

    def close(self) -> None:
        self._client.close()

    def _post(self, event: Event) -> None:
        body = self._filter.payload(event).encode()
        message_id, timestamp = quote(event.id, safe=""), int(time.time())
        headers = {
            "webhook-id": message_id,
            "webhook-timestamp": str(timestamp),
            "webhook-signature": signature(self._key, message_id, timestamp, body),
        }
        try:
            response = self._client.post(self._url, content=body, headers=headers)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise SinkError(str(error) or type(error).__name__) from None
        if not response.is_success:
            asked = response.headers.get("retry-after", "")
            pause_s = min(float(asked), LONGEST_RETRY_AFTER_S) if asked.isdecimal() else 0
            raise SinkError(f"it answered {response.status_code}", pause_s)
