"""Judge unknown walks again, each by itself and with the others that plainly show its walker."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gaitstream.gait.walk import Walk
from gaitstream.recognition.camera import CameraStatistics
from gaitstream.recognition.grouping import same_walker_sets
from gaitstream.recognition.recogniser import Recogniser
from gaitstream.recognition.verdict import Verdict

RATE_SHARE = 0.25
"""Of the wrong-name rate, for each of the two ways of judging. The first look has had its own."""


class SecondLook(NamedTuple):
    verdict: Verdict
    reach: int
    """How many walks a label on this one would bear on. One walk of each set counts the others."""


def look_again(
    recogniser: Recogniser,
    walks: Sequence[Walk],
    refused: Sequence[Collection[str]],
    cameras: Sequence[CameraStatistics | None] = (),
) -> list[SecondLook]:
    """Return a verdict for each of one camera's walks on one day.

    `refused` has, for each walk, the people whom it is known not to show. A set is named only if
    each of its walks has that person as first candidate, and none is refused them. `cameras` has
    the statistics for each walk's direction, if there are any.
    """

    def judged(members: Sequence[int]) -> Verdict:
        camera = cameras[members[0]] if cameras else None
        return recogniser.judge_together([walks[each] for each in members], camera, RATE_SHARE)

    looks = [SecondLook(judged([each]), 1) for each in range(len(walks))]
    for members in same_walker_sets(walks) if recogniser.people else ():
        together = judged(members)
        first = together.candidates[0].person_id
        if any(
            looks[each].verdict.candidates[0].person_id != first or first in refused[each]
            for each in members
        ):
            continue
        best = max(members, key=lambda each: looks[each].verdict.score)
        for each in members:
            alone = looks[each].verdict
            better = alone if alone.person_id or alone.score > together.score else together
            looks[each] = SecondLook(better, len(members) if each == best else 1)
    return looks
