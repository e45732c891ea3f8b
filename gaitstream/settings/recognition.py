"""Settings of the recogniser."""

from typing import Literal

from pydantic import Field

from gaitstream.settings.section import Section

Method = Literal["combined", "golden-ratio", "gabor-elm"]


class RecognitionSettings(Section):
    method: Method = Field(
        default="combined",
        description="How enrolled people are ranked. The other two are the published methods.",
    )
    classifier: Literal["nn", "lc-pso-elm"] = Field(
        default="nn",
        description="The last stage of `combined`: nearest neighbour, or the swarm-tuned network.",
    )
    wrong_name_rate: float = Field(
        default=0.01,
        gt=0,
        lt=1,
        description="The share of walks that may get a wrong name. Raising it names more people.",
    )
