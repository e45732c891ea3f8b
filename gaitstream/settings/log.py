"""Settings of the log."""

from typing import Literal

from gaitstream.settings.section import Section


class LogSettings(Section):
    level: Literal["debug", "info", "warning", "error"] = "info"
    format: Literal["text", "json"] = "text"
