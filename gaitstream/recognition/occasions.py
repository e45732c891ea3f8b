"""Sort each person's walks into occasions: one outfit, camera and direction. Each is a template."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from gaitstream.recognition.bands import WEIGHTS
from gaitstream.recognition.description import Description, describe
from gaitstream.recognition.ranker import Floats
from gaitstream.recognition.templates import HEADINGS, Templates, squared_distances
from gaitstream.recognition.verdict import EnrolledWalk

MAX_OCCASIONS = 12
"""For each person, and as many again for learnt walks. Past this, the most alike are merged."""
MAX_WALKS = 200
"""A person's latest that are used, and as many again of learnt ones."""
NOISE_RANGE = (0.15, 1.2)
"""The distance between two walks of one occasion, from the cleanest video to the roughest."""
SAME_OCCASION = 2.0
"""Walks that lie this many times the site's noise apart, on average, are of two occasions."""
MAX_SPAN = 1.7
"""So are walks that lie this far apart, however noisy the site."""


@dataclass(frozen=True, slots=True, eq=False)
class Occasion:
    walks: tuple[EnrolledWalk, ...]
    """All are one person's, and all or none are learnt."""
    blend: bool = False

    @property
    def person_id(self) -> str:
        return self.walks[0].person_id


def distances_among(walks: Sequence[Description]) -> Floats:
    """Return shape (walks, walks): the geometric mean over the bands. Infinite from itself."""
    return _distances(np.stack([walk.coordinates for walk in walks], axis=1))


def _distances(points: Floats) -> Floats:
    logs = np.zeros((points.shape[1],) * 2, np.float32)
    for weight, band in zip(WEIGHTS, points[:, None], strict=True):  # One at a time spares memory.
        logs += weight * np.log(squared_distances(band, band)[0])
    distances = np.exp(logs)
    np.fill_diagonal(distances, np.inf)
    return np.asarray(distances)


def occasions_of(walks: Sequence[EnrolledWalk]) -> list[Occasion]:
    """Return every person's occasions, in the order in which the people first appear.

    An illegible walk is used only if its person has no other.
    """
    of_person = defaultdict(list)
    for each in walks:
        of_person[each.person_id].append(each)
    sets = [
        alike[-MAX_WALKS:]
        for own in of_person.values()
        for used in [[each for each in own if describe(each.walk).legible] or own]
        for learnt in (False, True)
        if (alike := [each for each in used if each.learnt == learnt])
    ]
    distances = [distances_among([describe(each.walk) for each in own]) for own in sets]
    noise = _noise(np.concatenate([each.min(axis=1) for each in distances]))
    span = min(SAME_OCCASION * noise, MAX_SPAN)
    return [
        Occasion(tuple(own[index] for index in group))
        for own, apart in zip(sets, distances, strict=True)
        for group in _groups(apart, span)
    ]


def with_blends(occasions: Sequence[Occasion]) -> list[Occasion]:
    """Add the unions of each person's occasions, the most alike first, up to all of them.

    A blend is less noisy than its occasions, and is nearer to an outfit that none of them shows.
    Learnt occasions are blended only with each other.
    """
    blended = []
    for _, group in groupby(occasions, lambda each: (each.person_id, each.walks[0].learnt)):
        own = list(group)
        blended += own
        if len(own) > 1:
            distances = _distances(np.stack([_mean(each)[0] for each in own], axis=1))
            for _, members, _ in _merges(distances):
                walks = tuple(walk for index in members for walk in own[index].walks)
                blended.append(Occasion(walks, blend=True))
    return blended


def people_of(occasions: Sequence[Occasion]) -> tuple[str, ...]:
    """Return their owners, in the order in which `templates_of` numbers them."""
    return tuple(dict.fromkeys(each.person_id for each in occasions))


def templates_of(occasions: Sequence[Occasion]) -> Templates:
    """Average each occasion's walks. A person's occasions must follow one another."""
    numbers = {person: number for number, person in enumerate(people_of(occasions))}
    points, visible, views = zip(*map(_mean, occasions), strict=True)
    cameras = [occasion.walks[-1].camera for occasion in occasions]
    directions = [{each.walk.direction for each in occasion.walks} for occasion in occasions]
    return Templates(
        points=np.stack(points, axis=1),
        visible=np.stack(visible, axis=1) > 0,
        owners=np.array([numbers[occasion.person_id] for occasion in occasions], np.intp),
        walks=np.array([len(occasion.walks) for occasion in occasions], np.intp),
        views=np.array(views),
        cameras=np.unique(cameras, return_inverse=True)[1],
        learnt=np.array([occasion.walks[0].learnt for occasion in occasions]),
        blend=np.array([occasion.blend for occasion in occasions]),
        directions=np.array([[way in own for way in HEADINGS] for own in directions]),
    )


def pooled(walks: Sequence[Description]) -> tuple[Floats, Floats]:
    """Return each band's mean over the walks in which it shows, and how many those are."""
    visible = np.array([walk.visible for walk in walks], np.float32)
    sums = np.einsum("wb,wba->ba", visible, [walk.coordinates for walk in walks])
    counts = visible.sum(axis=0)
    return sums / np.maximum(counts, 1)[:, None], counts


def _mean(occasion: Occasion) -> tuple[Floats, Floats, Floats]:
    described = [describe(each.walk) for each in occasion.walks]
    return *pooled(described), np.mean([each.view for each in described], axis=0)


def _noise(nearest: Floats) -> float:
    """Return the usual distance to a person's nearest other walk, if that shows the video's noise.

    A walk whose nearest is of another occasion shows nothing.
    """
    repeats = nearest[nearest < MAX_SPAN]
    return float(np.clip(np.median(repeats), *NOISE_RANGE)) if len(repeats) else NOISE_RANGE[0]


def _groups(distances: Floats, span: float) -> list[list[int]]:
    groups = [[index] for index in range(len(distances))]
    for apart, _, merged in _merges(distances):
        if apart > span and len(groups) <= MAX_OCCASIONS:
            break
        groups = merged
    return groups


def _merges(distances: Floats) -> Iterator[tuple[float, list[int], list[list[int]]]]:
    """Cluster by average linkage. Yield each merge's distance, its group, and all groups after it.

    SciPy's takes longer to import than a gallery takes to fit.
    """
    apart, groups = distances.copy(), [[index] for index in range(len(distances))]
    for _ in range(len(groups) - 1):
        first, second = sorted(divmod(int(apart.argmin()), len(apart)))
        distance, sizes = float(apart[first, second]), (len(groups[first]), len(groups[second]))
        apart[first] = apart[:, first] = np.average(apart[[first, second]], 0, sizes)
        apart[second] = apart[:, second] = np.inf
        groups[first], groups[second] = sorted(groups[first] + groups[second]), []
        yield distance, groups[first], [group for group in groups if group]
