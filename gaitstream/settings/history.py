"""How long personal data is kept."""

from pydantic import Field

from gaitstream.settings.section import Section


class HistorySettings(Section):
    days: float = Field(default=30, ge=0)
    silhouette_hours: float = Field(default=24, ge=0)
