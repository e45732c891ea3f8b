"""Settings of the HTTP API."""

from pydantic import SecretStr

from gaitstream.settings.section import Section


class ApiSettings(Section):
    host: str = "127.0.0.1"
    port: int = 8750
    token: SecretStr | None = None
