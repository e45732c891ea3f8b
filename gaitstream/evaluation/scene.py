"""The protocol for one video of many walkers with a box for each, such as PETS-S2L1.

`NAME-boxes.csv` lies beside `NAME.mp4`. Under a heading, each line has a frame's number from 0, a
box number, and the box's centre x, centre y, width and height.

Tracking benchmarks give someone a new number each time they come back into view. Each line of an
optional `NAME-people.csv` lists numbers that are one person's.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from gaitstream.errors import InputError
from gaitstream.evaluation.corpus import Corpus, Tracks
from gaitstream.evaluation.datasets import ALL_WALKS, BOXES_SUFFIX, Recording
from gaitstream.evaluation.protocols import Plan, Protocol, Trial, closed_set, grouped
from gaitstream.extraction.extractor import Observation
from gaitstream.extraction.pipeline import extract
from gaitstream.gait.packing import pack_walk
from gaitstream.settings.root import Settings
from gaitstream.video.source import source_from
from gaitstream.vision import boxes
from gaitstream.vision.frame import Frame

PEOPLE_SUFFIX = "-people.csv"
MIN_OVERLAP = 0.3
"""A track shows the labelled person whose box has the greatest IoU with its own, if over this."""
MIN_SHARE = 0.7
"""A walk is someone's if it shows them in this share of its frames. Other walks are left out."""


def labelled_walks(labels: Path, settings: Settings) -> Corpus:
    """Extract the video's walks, and give each to the person whose boxes it follows."""
    stem = labels.name.removesuffix(BOXES_SUFFIX)
    video, people_file = labels.with_name(f"{stem}.mp4"), labels.with_name(stem + PEOPLE_SUFFIX)
    try:
        truth = np.loadtxt(labels, delimiter=",", skiprows=1, usecols=range(6), ndmin=2)
        with av.open(video) as container:
            fps = float(container.streams.video[0].average_rate or 0)
    except (OSError, ValueError, IndexError) as error:
        raise InputError(f"Cannot read {labels} with {video.name}: {error}") from None
    truth[:, 1] = _people(truth, people_file)
    shown: defaultdict[int, list[tuple[float, int | None]]] = defaultdict(list)
    numbers: dict[str, int] = {}

    def observe(frame: Frame, tracks: list[Observation]) -> None:
        present = truth[truth[:, 0] == round(frame.time_s * fps), 1:].tolist()
        for seen in tracks:
            numbers[seen.track] = seen.number
            overlaps = (
                (boxes.overlap((x - w / 2, y - h / 2, x + w / 2, y + h / 2), seen.box_xyxy), who)
                for who, x, y, w, h in present
            )
            overlap, who = max(overlaps, default=(0, 0))
            if seen.outline:
                shown[seen.number].append(
                    (frame.time_s, int(who) if overlap > MIN_OVERLAP else None)
                )

    corpus = Corpus(forms={"file": "video"})
    sightings = list(extract(source_from(str(video), settings), settings, observer=observe))
    for ended in (each for each in sightings if each.last and each.track in numbers):
        start_s, end_s = ended.walk.cycles[0].start_s, ended.end_s or 0
        people = Counter(
            who for time_s, who in shown[numbers[ended.track]] if start_s <= time_s <= end_s
        )
        for who, frames in people.most_common(1):
            if who is not None and frames >= MIN_SHARE * people.total():
                name = f"{video.stem} at {start_s:.1f} s"
                walk = Recording(str(who), name, video / f"{who} {name}", ALL_WALKS)
                corpus.tracks[walk] = Tracks((pack_walk(ended.walk),), alone=True)
    return corpus


def _people(truth: NDArray[np.float64], path: Path) -> list[float]:
    """Return each box's person, as the first of the numbers that `path` gives them."""
    try:
        lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
        groups = [[int(number) for number in line.replace(",", " ").split()] for line in lines]
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as lines of box numbers: {error}") from None
    first = {number: group[0] for group in groups for number in group}
    people = [first.get(number, number) for number in truth[:, 1].tolist()]
    places = Counter(zip(truth[:, 0].tolist(), people, strict=True))
    if twice := [(frame, who) for (frame, who), n in places.items() if n > 1 and who in first]:
        raise InputError(
            f"{path} is wrong: it puts person {twice[0][1]:g} in frame {twice[0][0]:g} twice."
        )
    return people


def each_against_the_rest(walks: Sequence[Recording]) -> Plan:
    """Judge each walk with all the others enrolled, and again without its walker's."""
    trials = tuple(
        trial for one in walks for trial in closed_set((w for w in walks if w is not one), [one])
    )
    if not trials:
        raise InputError("Nobody who has boxes gave two walks, so there is nothing to compare.")
    people = grouped(walks, lambda walk: walk.person)
    absent = [
        Trial(tuple(walk for walk in walks if walk.person != person), tuple(own))
        for person, own in people.items()
    ]
    enrolled = "all other walks"
    (main,) = closed_set([own[0] for own in people.values()], walks)
    rows = [
        Protocol("each walk against the rest", trials, enrolled),
        Protocol("first walk enrolled", (main,), "the first walk"),
    ]
    return Plan(main, enrolled, rows, left_out={len(people) - 1: [*trials, *absent]})
