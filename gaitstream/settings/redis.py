"""Settings of the broker and the workers."""

from pydantic import SecretStr

from gaitstream.settings.section import Section


class RedisSettings(Section):
    url: SecretStr | None = None
    prefix: str = "gaitstream"
