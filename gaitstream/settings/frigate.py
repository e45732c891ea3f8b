"""Settings of the connection to Frigate."""

from pathlib import Path
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from gaitstream.settings.fingerprint import Fingerprint
from gaitstream.settings.section import Section
from gaitstream.settings.sinks import as_list


def _web_address(url: str) -> str:
    """Take the address as it is copied from a browser, or from Frigate's API docs."""
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or "@" in url:
        raise ValueError("should be like https://frigate.example:8971, with no login in it")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/api')}"


WebAddress = Annotated[str, AfterValidator(_web_address)]


class FrigateSettings(Section):
    url: WebAddress = Field(
        description="Frigate's address, such as `https://frigate.example:8971`."
    )
    username: str | None = Field(default=None, description="A user there. Labels need an admin.")
    password: SecretStr | None = Field(default=None, description="That user's password.")
    fingerprint: Fingerprint | None = Field(
        default=None, description="Trust only the TLS certificate with this SHA-256 fingerprint."
    )
    ca_file: Path | None = Field(
        default=None, description="Trust this certificate authority instead of the system's."
    )
    cameras: Annotated[tuple[str, ...], BeforeValidator(as_list)] = Field(
        default=(), description="Use only these of its cameras. Empty means all that are enabled."
    )
    zones: bool = Field(default=False, description="Watch only the zones that it has on a camera.")
    restream: SecretStr | None = Field(
        default=None, description="Its RTSP server, with any login. Default: its host's port 8554."
    )
    labels: bool = Field(default=True, description="Write each walker's name as the sub label.")
    link_url: WebAddress | None = Field(
        default=None, description="Its address for a browser, if that is not `url`."
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.password is not None and self.username is None:
            raise ValueError("it has a password but no username")
        if self.restream and not self.restream.get_secret_value().startswith(
            ("rtsp://", "rtsps://")
        ):
            raise ValueError("restream should be like rtsp://frigate.example:8554")
        return self
