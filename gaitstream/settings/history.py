"""How long personal data is kept."""

from pydantic import Field

from gaitstream.settings.section import Section

MAX_DAYS = 36_500
"""A century: as good as for ever, and still a date that can be worked out."""


class HistorySettings(Section):
    days: float = Field(
        default=30, ge=0, le=MAX_DAYS, description="Days that events are kept. 0 keeps none."
    )
    silhouette_hours: float = Field(
        default=24,
        ge=0,
        le=MAX_DAYS * 24,
        description="Hours that a recent walk's silhouettes are kept, to show and enrol it. "
        "0 keeps none.",
    )
    snapshots: bool = Field(
        default=False,
        description="Keep one small picture of each walker for as long as the silhouettes.",
    )
