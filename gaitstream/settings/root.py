"""All settings together: the shape of the config file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from gaitstream.settings.api import ApiSettings
from gaitstream.settings.camera import CameraSettings, IngestSettings
from gaitstream.settings.frigate import FrigateSettings
from gaitstream.settings.history import HistorySettings
from gaitstream.settings.log import LogSettings
from gaitstream.settings.recognition import RecognitionSettings
from gaitstream.settings.redis import RedisSettings
from gaitstream.settings.section import Section
from gaitstream.settings.sinks import MqttSettings, SinkSettings, WebhookSettings
from gaitstream.settings.vision import VisionSettings

Origin = Literal["file", "variable", "flag", "site"]


class Settings(Section):
    cameras: dict[str, CameraSettings] = Field(default_factory=dict)
    ingest: IngestSettings = Field(default_factory=IngestSettings)
    vision: VisionSettings = Field(default_factory=VisionSettings)
    recognition: RecognitionSettings = Field(default_factory=RecognitionSettings)
    redis: RedisSettings = Field(default_factory=RedisSettings)
    mqtt: MqttSettings | None = None
    webhooks: dict[str, WebhookSettings] = Field(default_factory=dict)
    frigate: FrigateSettings | None = None
    api: ApiSettings = Field(default_factory=ApiSettings)
    history: HistorySettings = Field(default_factory=HistorySettings)
    log: LogSettings = Field(default_factory=LogSettings)

    _config_file: Path | None = PrivateAttr(None)
    _config_digest: str | None = PrivateAttr(None)
    _origins: dict[str, Origin] = PrivateAttr(default_factory=dict)

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        for name, camera in self.cameras.items():
            if camera.source is None and self.frigate is None:
                raise ValueError(f"the setting cameras.{name}.source is missing")
        if self.frigate and self.frigate.labels and not self.history.days:
            raise ValueError("frigate.labels needs history.days over 0. Raise that, or turn it off")
        return self

    @model_validator(mode="after")
    def _filters_spell_cameras_right(self) -> Self:
        """A name that is like none is let through, since another machine may have that camera."""
        spellings = {name.strip().casefold(): name for name in self.cameras}
        for name, sink in self.sinks.items():
            for camera in sorted(set(sink.cameras) - self.cameras.keys()):
                if right := spellings.get(camera.strip().casefold()):
                    section = name.replace("webhook:", "webhooks.", 1)
                    raise ValueError(f"{section}.cameras: no camera is {camera}. Write {right}")
        return self

    @property
    def sinks(self) -> dict[str, SinkSettings | FrigateSettings]:
        """Each sink's settings, by the name of its consumer group."""
        webhooks = {f"webhook:{name}": each for name, each in self.webhooks.items()}
        sinks: dict[str, SinkSettings | FrigateSettings | None]
        sinks = {"mqtt": self.mqtt, **webhooks, "frigate": self.frigate}
        return {name: sink for name, sink in sinks.items() if sink}

    @property
    def config_digest(self) -> str | None:
        """Of what the config file held when it was read."""
        return self._config_digest

    def with_config_digest(self, digest: str | None) -> Self:
        copy = self.model_copy()
        copy._config_digest = digest
        return copy

    @property
    def config_file(self) -> Path | None:
        """The absolute path of the file that these were read from, if any."""
        return self._config_file

    @property
    def origins(self) -> Mapping[str, Origin]:
        """Where each `section.key` was set, unless it was in the file or has its default."""
        return self._origins

    def read_from(self, config_file: Path | None, origins: Mapping[str, Origin]) -> Self:
        copy = self.model_copy()
        copy._config_file, copy._origins = config_file, dict(origins)
        return copy

    def with_redis(self, **changes: object) -> Self:
        return self.model_copy(update={"redis": self.redis.model_copy(update=changes)})
