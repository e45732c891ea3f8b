"""A client of Frigate's HTTP API."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import BaseModel, TypeAdapter, ValidationError

from gaitstream.certificates import FAULT
from gaitstream.frigate import certificate
from gaitstream.settings.frigate import FrigateSettings

TIMEOUT_S = 5.0
PAGE = 100
"""Objects in one answer: Frigate's own default."""
TICK_S = 1e-4
"""Smaller than the time between two frames. It takes a page's last instant in again."""
REFUSED_LOGIN_PAUSE_S = 60.0
"""Frigate may lock out an address whose logins keep failing."""


class FrigateError(Exception):
    """Frigate did not do as asked. The text holds no password."""

    def __init__(self, reason: str, next_step: str, retry_after_s: float = 0.0) -> None:
        super().__init__(f"{reason.rstrip('.')}. {next_step}.")
        self.reason, self.next_step, self.retry_after_s = reason, next_step, retry_after_s


class ObjectData(BaseModel):
    """Positions are in shares of the picture."""

    path_data: list[tuple[tuple[float, float], float]] | None = None
    """The feet, each with its time."""
    box: tuple[float, float, float, float] | None = None
    """Left, top, width and height, in the snapshot's frame."""


class TrackedObject(BaseModel):
    """Something that Frigate followed. Its API calls this an event."""

    id: str
    start_time: float
    end_time: float | None = None
    sub_label: str | None = None
    has_clip: bool = False
    has_snapshot: bool = False
    data: ObjectData = ObjectData()


class Frigate:
    """Logs in when it is asked to, which covers the first request and an expired session."""

    def __init__(self, settings: FrigateSettings) -> None:
        self._settings = settings
        self._token: str | None = None
        self._client = httpx.Client(
            base_url=f"{settings.url}/api/",
            timeout=TIMEOUT_S,
            verify=certificate.tls_context(settings),
            headers={"X-Cache-Bypass": "1"},  # Else its proxy may give an answer 5 s old.
        )

    def close(self) -> None:
        self._client.close()

    def config(self) -> dict[str, Any]:
        return _parse(dict[str, Any], self._request("GET", "config"))  # type: ignore[no-any-return]

    def people(self, camera: str, after: float, before: float) -> Iterator[TrackedObject]:
        """Yield the people whom a camera began to follow between two Unix times, newest first."""
        seen: set[str] = set()
        while True:
            query = {"cameras": camera, "labels": "person", "after": after, "before": before}
            answer = self._request("GET", "events", params=query | {"limit": PAGE})
            page = _parse(list[TrackedObject], answer)
            new = [each for each in page if each.id not in seen]
            seen.update(each.id for each in new)
            yield from new
            if len(page) < PAGE or not new:
                return
            before = min(each.start_time for each in page) + TICK_S

    def find(self, object_id: str) -> TrackedObject | None:
        """Return the object, or None if Frigate no longer has it."""
        response = self._request("GET", f"events/{quote(object_id, safe='')}")
        if response.status_code == HTTPStatus.NOT_FOUND:
            self.config()  # A proxy in front of a Frigate that is down may answer 404 too.
            return None
        return _parse(TrackedObject, response)  # type: ignore[no-any-return]

    def label(self, object_id: str, text: str) -> None:
        """Ask for a sub label, or with no text for none. Frigate sets it a moment later."""
        path = f"events/{quote(object_id, safe='')}/sub_label"
        self._request("POST", path, json={"subLabel": text})

    def _request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Return an answer that is a success or a 404."""
        response = self._send(method, path, **options)
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            self._log_in()
            response = self._send(method, path, **options)
        if response.status_code == HTTPStatus.FORBIDDEN:
            step = "Give frigate.username the admin role, or set frigate.labels to false"
            raise FrigateError("Frigate does not allow that to this user", step)
        if not response.is_success and response.status_code != HTTPStatus.NOT_FOUND:
            step = "See Frigate's log, and check frigate.url. Port 8971 takes https://"
            raise FrigateError(f"Frigate answered {response.status_code}", step)
        return response

    def _log_in(self) -> None:
        settings, self._token = self._settings, None
        step = "Check frigate.username and frigate.password"
        if settings.username is None:
            raise FrigateError("Frigate asks for a login", step, REFUSED_LOGIN_PAUSE_S)
        password = settings.password.get_secret_value() if settings.password else ""
        response = self._send(
            "POST", "login", json={"user": settings.username, "password": password}
        )
        self._token = response.cookies.get("frigate_token")
        if self._token is None:
            reason = f"Frigate refused the login ({response.status_code})"
            raise FrigateError(reason, step, REFUSED_LOGIN_PAUSE_S)

    def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        # As a header, since the cookie may be marked for https only.
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        self._client.cookies.clear()
        try:
            return self._client.request(method, path, headers=headers, **options)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            reason = f"cannot reach Frigate: {str(error) or type(error).__name__}"
            step = "Check that it is running, and check frigate.url"
            if FAULT in reason:
                reason, step = certificate.explain_refusal(self._settings, TIMEOUT_S)
            raise FrigateError(reason, step) from None


def _parse(kind: Any, response: httpx.Response) -> Any:
    try:
        if response.is_success:
            return TypeAdapter(kind).validate_json(response.content)
    except ValidationError:
        pass
    raise FrigateError("the answer is not one of Frigate's", "Check frigate.url")
