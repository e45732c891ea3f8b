"""Settings of the broker and the workers."""

from pydantic import Field, SecretStr

from gaitstream.settings.section import Section

MEMORY = "memory"
"""Stands in for a URL, to accept a queue that a restart empties."""


class RedisSettings(Section):
    url: SecretStr | None = Field(
        default=None,
        description="The server: a redis://, rediss://, unix://, redis+sentinel:// or "
        "redis+cluster:// URL, or `memory`. With none, `run` starts a private one.",
    )
    password: SecretStr | None = Field(
        default=None, description="The server's password, as it is, if the URL has none."
    )
    sentinel_password: SecretStr | None = Field(
        default=None, description="The password of the sentinels themselves, if they have one."
    )
    prefix: str = Field(
        default="gaitstream",
        pattern=r"^[\w.:-]{1,64}$",
        description="Keys start with `{prefix}:`. Give each site on a shared server its own.",
    )
    queue_size: int = Field(
        default=20_000, ge=1, description="Messages that may wait for recognition."
    )
    events_size: int = Field(
        default=100_000, ge=1, description="Events kept for subscribers that are behind."
    )
    reclaim_s: float = Field(
        default=10,
        gt=0,
        description="Seconds that a worker may hold a message before another takes it over.",
    )
    sweep_s: float = Field(
        default=30,
        ge=1,
        description="Seconds of silence from an ingest worker before its tracks are ended for it.",
    )
