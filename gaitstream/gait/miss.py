"""What ingest reports about a person who passed and gave no usable gait."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from gaitstream.events import Recording
from gaitstream.gait.course import Course

MissReason = Literal[
    "too_small",
    "at_edge",
    "head_cut_off",
    "feet_cut_off",
    "legs_hidden",
    "with_others",
    "poor_outline",
    "not_walking",
    "too_brief",
    "too_fast",
    "low_frame_rate",
    "sideways",
]

EXPLANATIONS: dict[MissReason, str] = {
    "too_small": "the person is too small in the picture, so move closer or use the main stream",
    "at_edge": "the person is never wholly in the picture, so move the camera back or zoom out",
    "head_cut_off": "the person's head is cut off, so tilt the camera up or move it back",
    "feet_cut_off": "the person's feet are cut off, so tilt the camera down or move it back",
    "legs_hidden": "the person's legs are hidden, so aim at a stretch with nothing in front",
    "with_others": "people overlap in the picture, so aim at a spot where they pass one at a time",
    "poor_outline": "the person's outline is unclear, so look at it with `gaitstream inspect`",
    "not_walking": "the person stands or turns, so aim at a straight stretch of the path",
    "too_brief": "the person is in view for under two steps, so cover at least 4 m of the path",
    "too_fast": "the person moves faster than a walk; if a file plays too fast, set `--fps`",
    "low_frame_rate": "the video has under 5 frames a second, so raise the camera's frame rate",
    "sideways": "the picture is on its side, so set `rotation` to 90 or 270",
}
"""The cause and the next step, each to follow a colon."""


@dataclass(frozen=True, slots=True)
class Miss:
    """One for each such person, soon after they have left. The fields are as in a `Sighting`."""

    track: str
    reason: MissReason
    camera: str
    input: str | None
    box_xyxy: tuple[int, int, int, int]
    """Where the person was best seen."""
    started_at: datetime
    ended_at: datetime
    start_s: float | None
    end_s: float | None
    recording: Recording | None = None
    course: Course = field(default_factory=Course)

    @property
    def message(self) -> str:
        """The cause and the next step, as one sentence."""
        return sentence(EXPLANATIONS[self.reason])


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
