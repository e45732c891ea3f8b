"""Settings of the background model."""

from typing import Literal

from pydantic import Field

from gaitstream.settings.section import Section


class VisionSettings(Section):
    background: Literal["walker", "mog2"] = Field(
        default="walker",
        description="The background model. `mog2` is OpenCV's, as a baseline: slower and rougher.",
    )
