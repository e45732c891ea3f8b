"""The finished walks of one input."""

from collections.abc import Iterable
from typing import Self

from gaitstream.extraction.extractor import Report
from gaitstream.extraction.tally import Tally
from gaitstream.gait.sighting import Sighting
from gaitstream.gait.walk import Walk


class Walks(list[Walk]):
    """A list of walks that can say why it is empty."""

    why_nothing: str | None = None
    """The cause and the next step; None if there is a walk."""

    @classmethod
    def among(cls, reports: Iterable[Report], tally: Tally) -> Self:
        walks = cls(each.walk for each in reports if isinstance(each, Sighting) and each.last)
        walks.why_nothing = None if walks else tally.why_nothing()
        return walks
