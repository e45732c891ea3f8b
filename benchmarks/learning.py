"""Advice, camera statistics and learning on real video: `python -m benchmarks.learning KTH`.

KTH is laid out as `<person>/<scenario>-<pass>.mp4`. People are enrolled from `d1`, outdoors.
`d3` is other clothes, and `d4` is indoors.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path

from gaitstream.gait.walk import Walk
from gaitstream.library.walks import walks_from_file
from gaitstream.recognition.advice import Advice, advise
from gaitstream.recognition.crowd import crowd_statistics
from gaitstream.recognition.fitting import fit_recogniser
from gaitstream.recognition.recogniser import Recogniser
from gaitstream.recognition.sorting import sort_walks
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.recognition import RecognitionSettings

ADDED = 1
"""The id of the walks that a case adds to the gallery."""
Clips = dict[tuple[str, str], Walk]


def read(root: Path) -> Clips:
    return {
        (path.parent.name, path.stem): max(found, key=lambda walk: len(walk.cycles))
        for path in sorted(root.glob("*/d*.mp4"))
        if (found := walks_from_file(path))
    }


def walks_of(clips: Clips, people: Iterable[str], prefix: str = "d1") -> list[EnrolledWalk]:
    return [
        EnrolledWalk(person, walk)
        for person in people
        for (who, name), walk in clips.items()
        if who == person and name.startswith(prefix)
    ]


def fit(walks: Sequence[EnrolledWalk]) -> Recogniser:
    return fit_recogniser(walks, RecognitionSettings())


def advice_cases(clips: Clips, subjects: Sequence[str]) -> Iterator[tuple[str, list[bool]]]:
    """Yield, for each case, whether each trial was flagged. Everyone is enrolled from `d1`."""
    people = sorted({person for person, _ in clips})
    gallery = walks_of(clips, people)

    def adding(walks: list[EnrolledWalk], name: str, without: str = "") -> list[Advice]:
        everything = [one for one in gallery if one.person_id != without]
        everything += [replace(one, person_id=name, walk_id=ADDED) for one in walks]
        names = {one.person_id: one.person_id for one in everything}
        return advise(sort_walks(everything), [name], names)

    def odd(advice: list[Advice]) -> bool:
        return any(one.walk_id == ADDED and "hidden" not in one.message for one in advice)

    pairs = [(one, other) for one, other in permutations(people, 2) if one in subjects]
    yield (
        "A stranger's four walks under someone's name",
        [odd(adding(walks_of(clips, [other]), one, without=other)) for one, other in pairs],
    )
    for prefix, what in (("d3", "in other clothes"), ("d4", "indoors")):
        own = walks_of(clips, subjects, prefix)
        yield f"A person's own walk {what}", [odd(adding([one], one.person_id)) for one in own]
        again = {one: walks for one in subjects if (walks := walks_of(clips, [one], prefix))}
        yield (
            f"One person under a second name, {what}",
            [
                any((a.kind, a.other_id) == ("look_alike", one) for a in adding(walks, "again"))
                for one, walks in again.items()
            ],
        )
    advice = advise(sort_walks(gallery), subjects, {person: person for person in people})
    doubted = {one.person_id for one in advice if one.kind in ("odd_walk", "look_alike")}
    yield "Any doubt about someone who is rightly enrolled", [one in doubted for one in subjects]


def camera_cases(clips: Clips) -> Iterator[tuple[str, list[bool]]]:
    people = sorted({person for person, _ in clips})
    halves = [fit(walks_of(clips, half)) for half in (people[::2], people[1::2])]
    alone = ([one.walk for one in walks_of(clips, [person], "d")] for person in people)
    yield (
        "One person's walks taken for a crowd",
        [bool(crowd_statistics(pool, model)) for pool in alone for model in halves],
    )
    model, kept, before, after = fit(walks_of(clips, people)), [], [], []
    for prefix in ("d3", "d4"):
        for direction in ("left", "right"):
            seen = [w for w in walks_of(clips, people, prefix) if w.walk.direction == direction]
            pool = [one.walk for one in seen]
            kept.append(statistics := crowd_statistics(pool, model))
            for named, camera in ((before, None), (after, statistics)):
                verdicts = zip(seen, model.judge(pool, camera), strict=True)
                named += [one.person_id == verdict.person_id for one, verdict in verdicts]
    yield "Everyone's walks taken for a crowd", list(map(bool, kept))
    yield "Named in other clothes or indoors, without statistics", before
    yield "The same, with them", after


def learning_cases(clips: Clips) -> Iterator[tuple[str, list[bool]]]:
    """Half of the people are enrolled. Each pass of `d3` and `d4` is judged, and then learnt."""
    people = sorted({person for person, _ in clips})
    for learn in (False, True):
        named, wrong = [], []
        for half in (people[::2], people[1::2]):
            gallery = walks_of(clips, half)
            for name in (f"{scenario}-{number}" for scenario in ("d3", "d4") for number in "1234"):
                model = fit(gallery)
                for one in walks_of(clips, people, name):
                    (verdict,) = model.judge([one.walk])
                    named += [verdict.person_id == one.person_id] * (one.person_id in half)
                    wrong.append(verdict.person_id not in (None, one.person_id))
                    if learn and (person_id := model.worth_learning(one.walk)):
                        gallery.append(EnrolledWalk(person_id, one.walk, learnt=True))
        yield f"Named with learning {'on' if learn else 'off'}", named
        yield "  wrong names", wrong


def report(clips: Clips) -> None:
    people = sorted({person for person, _ in clips})
    first, second = people[: len(people) // 2], people[len(people) // 2 :]
    for title, cases in (
        ("Advice: flagged, first half of the people", advice_cases(clips, first)),
        ("Advice: flagged, second half", advice_cases(clips, second)),
        ("Camera statistics", camera_cases(clips)),
        ("Learning", learning_cases(clips)),
    ):
        print(title)
        for case, outcomes in cases:
            print(f"  {case}: {sum(outcomes)} of {len(outcomes)}", flush=True)


if __name__ == "__main__":
    report(read(Path(sys.argv[1])))
