"""All settings together: the shape of the config file."""

from typing import Self

from pydantic import Field

from gaitstream.settings.api import ApiSettings
from gaitstream.settings.camera import CameraSettings, IngestSettings
from gaitstream.settings.history import HistorySettings
from gaitstream.settings.log import LogSettings
from gaitstream.settings.recognition import RecognitionSettings
from gaitstream.settings.redis import RedisSettings
from gaitstream.settings.section import Section
from gaitstream.settings.sinks import MqttSettings, WebhookSettings
from gaitstream.settings.vision import VisionSettings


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

    def with_redis(self, **changes: object) -> Self:
        return self.model_copy(update={"redis": self.redis.model_copy(update=changes)})
