"""Settings of the background model."""

from typing import Literal

from gaitstream.settings.section import Section


class VisionSettings(Section):
    background: Literal["walker", "mog2"] = "walker"
