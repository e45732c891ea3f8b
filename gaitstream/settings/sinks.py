"""Settings of MQTT and webhooks."""

import base64
import binascii
import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, SecretStr, field_validator, model_validator

from gaitstream.settings.section import Section

MIN_KEY_BYTES = 24
"""The shortest signing key that Standard Webhooks allows."""
MAKE_SECRET = "make one with: echo whsec_$(openssl rand -base64 32)"
TOPIC_PATTERN = r"^[^+#$/\x00-\x1f][^+#\x00-\x1f]*$"


def as_list(value: Any) -> Any:
    """Take `a, b` for `[a, b]`, which is all that a variable can hold."""
    return [item.strip() for item in value.split(",")] if isinstance(value, str) else value


def _short_type(value: Any) -> Any:
    return value.removeprefix("gaitstream.") if isinstance(value, str) else value


ShortType = Annotated[
    Literal[
        "walk.identified",
        "walk.ended",
        "walk.revised",
        "walk.missed",
        "person.erased",
        "camera.status",
    ],
    BeforeValidator(_short_type),
]


class SinkSettings(Section):
    cameras: Annotated[tuple[str, ...], BeforeValidator(as_list)] = Field(
        default=(), description="Send only these cameras' events. Empty means all."
    )
    types: Annotated[tuple[ShortType, ...], BeforeValidator(as_list)] = Field(
        default=(), description="Send only these types, such as `walk.ended`. Empty means all."
    )
    known_only: bool = Field(default=False, description="Leave out unknown and missed walks.")
    recordings: bool = Field(default=False, description="Also send the walks in old recordings.")
    max_age_s: float | None = Field(
        default=None, gt=0, description="Skip walks older than this many seconds."
    )
    candidates: bool = Field(default=False, description="Include each walk's near misses.")
    ca_file: Path | None = Field(
        default=None, description="Trust this certificate authority instead of the system's."
    )

    def takes(self, event_type: str) -> bool:
        return not self.types or _short_type(event_type) in self.types

    def watches(self, camera: str) -> bool:
        return not self.cameras or camera in self.cameras


class MqttSettings(SinkSettings):
    host: str = Field(description="The broker's host name or address.")
    port: int | None = Field(
        default=None, ge=1, le=65535, description="The broker's port: 1883, or 8883 with TLS."
    )
    username: str | None = Field(default=None, description="The user to log in as.")
    password: SecretStr | None = Field(default=None, description="That user's password.")
    tls: bool = Field(default=False, description="Encrypt, and check the broker's certificate.")
    ca_file: Path | None = Field(
        default=None, description="Trust this certificate authority. Turns TLS on."
    )
    prefix: str = Field(
        default="gaitstream", pattern=TOPIC_PATTERN, description="What every topic starts with."
    )
    people: bool = Field(default=True, description="Retain where each person was last seen.")
    discovery: bool = Field(default=True, description="Announce sensors to Home Assistant.")
    discovery_prefix: str = Field(
        default="homeassistant",
        pattern=TOPIC_PATTERN,
        description="Where Home Assistant listens for announcements.",
    )

    @field_validator("host")
    @classmethod
    def _bare_host(cls, host: str) -> str:
        if not host or "/" in host or "@" in host or host.count(":") == 1:
            raise ValueError("give the host name alone; `port` and `username` are separate keys")
        return host


class WebhookSettings(SinkSettings):
    url: SecretStr = Field(description="Where to POST each event.")
    secret: SecretStr | None = Field(
        default=None, description="The signing secret: `whsec_`, then 24 or more bytes in base64."
    )
    secret_env: str | None = Field(
        default=None, description="The variable that holds the secret, in place of `secret`."
    )

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: SecretStr) -> SecretStr:
        try:
            parts = urlsplit(url.get_secret_value())
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:  # Its text would quote part of the URL.
            valid = False
        if not valid:
            raise ValueError("should be an http:// or https:// URL")
        return url

    @model_validator(mode="after")
    def _one_secret(self) -> Self:
        if (self.secret is None) == (self.secret_env is None):
            raise ValueError(f"give one of `secret` and `secret_env`; {MAKE_SECRET}")
        if self.secret is not None:
            self.signing_key()
        return self

    def signing_key(self) -> bytes:
        """Decode the secret. Only the delivery worker needs the variable to be set."""
        text = self.secret.get_secret_value() if self.secret else os.getenv(self.secret_env or "")
        if text is None:
            raise ValueError("the variable that secret_env names is not set")
        try:
            key = base64.b64decode(text.strip().removeprefix("whsec_").rstrip("=") + "==")
        except (binascii.Error, ValueError):
            key = b""
        if len(key) < MIN_KEY_BYTES:
            raise ValueError(f"the secret is too short or not base64; {MAKE_SECRET}")
        return key
