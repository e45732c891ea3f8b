"""Settings of each camera, and of ingest as a whole."""

from pydantic import SecretStr

from gaitstream.settings.section import Section


class CameraSettings(Section):
    source: SecretStr


class IngestSettings(Section):
    fps: float = 25.0
