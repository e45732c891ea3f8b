"""POST events, signed as Standard Webhooks specifies."""

import asyncio
import base64
import hmac
import math
import time
from collections.abc import Sequence
from datetime import UTC
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from urllib.parse import quote

import httpx

from gaitstream import __version__
from gaitstream.events import Event
from gaitstream.settings.sinks import WebhookSettings
from gaitstream.sinks.sink import Filter, SinkError, tls_context, trial_event

TIMEOUT_S = 15.0
"""For a whole request. The low end of what Standard Webhooks advises."""
LONGEST_RETRY_AFTER_S = 3600
"""A receiver may ask for a pause, but not silence the sink for good."""


def signature(key: bytes, message_id: str, timestamp: int, body: bytes) -> str:
    """Return the value of the `webhook-signature` header."""
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


def asked_pause_s(retry_after: str) -> float:
    """Read a `Retry-After` header, which holds either seconds or a date.

    >>> asked_pause_s("120"), asked_pause_s("Fri, 31 Dec 9999 23:59:59 GMT"), asked_pause_s("soon")
    (120.0, 3600, 0)
    """
    if retry_after.isdecimal():
        return min(float(retry_after), LONGEST_RETRY_AFTER_S)
    try:
        moment = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return 0
    until_s = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()
    return min(max(until_s, 0), LONGEST_RETRY_AFTER_S)


class Webhook:
    """Only a 2xx answer counts as delivered. A redirect is not followed."""

    complaint: str | None = None

    def __init__(self, settings: WebhookSettings) -> None:
        self._url = settings.url.get_secret_value()
        self._key = settings.signing_key()
        self._filter = Filter(settings)
        headers = {
            "content-type": "application/cloudevents+json",
            "user-agent": f"gaitstream/{__version__}",
        }
        # httpx times each read by itself, so a receiver that trickles could hold it for ever.
        # Only asyncio can put a limit on the whole request.
        self._loop = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._client = httpx.AsyncClient(
            timeout=None, headers=headers, verify=tls_context(settings)
        )

    def ready(self) -> None:
        """Each request connects by itself."""

    def send(self, events: Sequence[Event]) -> None:
        for event in filter(self._filter.admits, events):
            self._post(event.id, self._filter.payload(event))

    def check(self) -> None:
        """Send one signed `gaitstream.test` event, or raise SinkError."""
        self._post(*trial_event())

    def close(self) -> None:
        with self._loop:
            self._loop.run(self._client.aclose())

    def _post(self, event_id: str, payload: str) -> None:
        body, message_id, timestamp = payload.encode(), quote(event_id, safe=""), int(time.time())
        headers = {
            "webhook-id": message_id,
            "webhook-timestamp": str(timestamp),
            "webhook-signature": signature(self._key, message_id, timestamp, body),
        }
        response = self._loop.run(self._request(body, headers))
        if response.status_code == HTTPStatus.GONE:
            raise SinkError(
                "it answered 410, which asks for no more events",
                "Correct its url or remove it from the config",
                math.inf,
            )
        if not response.is_success:
            raise SinkError(
                f"it answered {response.status_code}",
                "Check its url and secret, and the receiver's log",
                asked_pause_s(response.headers.get("retry-after", "")),
            )

    async def _request(self, body: bytes, headers: dict[str, str]) -> httpx.Response:
        response = None
        try:
            async with (
                asyncio.timeout(TIMEOUT_S),
                self._client.stream("POST", self._url, content=body, headers=headers) as response,
            ):
                async for _ in response.aiter_raw():  # So that the connection can be used again.
                    pass
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            if response is None:  # Else the status has come, and that is the answer.
                raise _unanswered(error) from None
        return response


def _unanswered(error: Exception) -> SinkError:
    if isinstance(error, TimeoutError):
        reason = f"it did not answer within {TIMEOUT_S:g} s"
        return SinkError(reason, "Have the receiver answer first and do its work afterwards")
    reason = str(error) or type(error).__name__
    if "CERTIFICATE_VERIFY_FAILED" in reason:
        return SinkError(reason, "Name its certificate authority in its ca_file")
    return SinkError(reason, "Check that the receiver is running, and check its url")
