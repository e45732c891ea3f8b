"""Settings of the log."""

from typing import Literal

from pydantic import Field

from gaitstream.settings.section import Section


class LogSettings(Section):
    level: Literal["debug", "info", "warning", "error"] = Field(
        default="info",
        description="The least severe messages to log: debug, info, warning or error.",
    )
    format: Literal["text", "json"] = Field(
        default="text", description="`json` writes one object on each line."
    )
