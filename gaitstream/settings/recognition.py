"""Settings of the recogniser."""

from pydantic import Field

from gaitstream.settings.choices import Classifier, Method
from gaitstream.settings.section import Section


class RecognitionSettings(Section):
    method: Method = Field(
        default="combined",
        description="How enrolled people are ranked. The other two are the published methods.",
    )
    classifier: Classifier = Field(
        default="nn",
        description="The last stage of `combined`: nearest neighbour, or the swarm-tuned network.",
    )
    wrong_name_rate: float = Field(
        default=0.01,
        gt=0,
        lt=1,
        description="The share of walks that may get a wrong name. Raising it names more people.",
    )
    learn: bool = Field(
        default=False,
        description="Add very sure walks to the enrolled person whom they show, marked as learnt.",
    )
