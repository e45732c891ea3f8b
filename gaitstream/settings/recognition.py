"""Settings of the recogniser."""

from typing import Literal

from pydantic import Field

from gaitstream.settings.section import Section


class RecognitionSettings(Section):
    method: Literal["combined", "golden-ratio", "gabor-elm"] = "combined"
    classifier: Literal["nn", "lc-pso-elm"] = "nn"
    wrong_name_rate: float = Field(default=0.01, gt=0, lt=1)
