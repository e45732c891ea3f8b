"""Settings of the HTTP API."""

from pydantic import Field, SecretStr, field_validator

from gaitstream.settings.section import Section


class ApiSettings(Section):
    host: str = Field(
        default="127.0.0.1",
        min_length=1,
        description="The address that the API and the dashboard listen on.",
    )
    port: int = Field(default=8750, ge=1, le=65535, description="Their TCP port.")
    token: SecretStr | None = Field(
        default=None,
        description="The bearer token. With none, one is generated into the state folder.",
    )
    max_upload_mb: int = Field(
        default=1000,
        ge=1,
        description="The most that the videos of one enrolment may add up to, in megabytes.",
    )

    @field_validator("token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        """Drop the line break that a secret picks up from `echo` or an editor."""
        if token is None:
            return None
        text = token.get_secret_value().strip()
        if not (text and text.isascii() and text.isprintable()):
            raise ValueError("use ASCII letters, digits and punctuation, as a header needs")
        return SecretStr(text)
