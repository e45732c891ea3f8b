"""All settings together: the shape of the config file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PrivateAttr

from gaitstream.settings.api import ApiSettings
from gaitstream.settings.camera import CameraSettings, IngestSettings
from gaitstream.settings.history import HistorySettings
from gaitstream.settings.log import LogSettings
from gaitstream.settings.recognition import RecognitionSettings
from gaitstream.settings.redis import RedisSettings
from gaitstream.settings.section import Section
from gaitstream.settings.sinks import MqttSettings, WebhookSettings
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
    api: ApiSettings = Field(default_factory=ApiSettings)
    history: HistorySettings = Field(default_factory=HistorySettings)
    log: LogSettings = Field(default_factory=LogSettings)

    _config_file: Path | None = PrivateAttr(None)
    _origins: dict[str, Origin] = PrivateAttr(default_factory=dict)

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
