"""A day on which enrolled people go unnamed: generated walkers in new clothes, at a new angle."""

from datetime import UTC, datetime, timedelta
from functools import cache

import numpy as np

from gaitstream.enrolment import answers
from gaitstream.enrolment.changes import Offer, enrol
from gaitstream.enrolment.models import current_model
from gaitstream.extraction.silhouettes import walks_from_masks
from gaitstream.gallery import history, people, review, silhouettes
from gaitstream.synthetic import body
from gaitstream.workers.verdicts import judge
from tests.support import made

NAMES = ("Ada", "Bram", "Chidi", "Dana", "Émile")
VIEW_DEG = 54


@cache
def walk(who, take, *, today=True):
    """Each person wears one coat and bag all day, and no two of their walks are the same."""
    rng, dressing = np.random.default_rng([who, take, today]), np.random.default_rng([who, 7])
    bag = ("hand", "hip", "back")[who % 3]
    coat = body.Outfit(dressing.uniform(0.015, 0.03), dressing.uniform(0.1, 0.3), True, bag)
    masks = body.silhouettes(
        made.body(who).varied(rng),
        coat if today else body.Outfit(),
        view_deg=(VIEW_DEG if today else 90) + rng.uniform(-3, 3),
        phase=rng.random(),
    )
    return max(walks_from_masks(masks), key=lambda found: len(found.cycles))


def enrol_all(gallery, settings, cast):
    """Enrol each generated person in `cast`, and map them to their ids."""
    named = dict(zip(cast, NAMES, strict=False))
    takes = [(who, take) for who in cast for take in range(4)]
    offers = [Offer(named[who], walk(who, take, today=False), "hall") for who, take in takes]
    enrol(gallery, settings, offers)
    return {who: people.id_of(gallery, name) for who, name in named.items()}


def unknown_walks(gallery, settings, cast, each):
    """Record `each` walks of everyone that come out unknown. Map their tracks to who they were."""
    model, truth = current_model(gallery, settings), {}
    noon = datetime.now().replace(hour=12, minute=0).astimezone(UTC)
    noon -= timedelta(days=noon > datetime.now(UTC))
    for who in cast:
        for take in range(4 * each):
            age = datetime.now(UTC) - noon + timedelta(minutes=len(cast) * take + who % 5)
            seen = made.sighting(age=age, shown=walk(who, take))
            (event,) = judge(model, [seen])
            if event.data.person is None:
                silhouettes.keep_recent(gallery, seen)
                history.record(gallery, [event])
                truth[seen.track] = who
            if list(truth.values()).count(who) == each:
                break
    return truth


def verdicts(gallery):
    return {one["data"]["track"]: one["data"]["person_id"] for one in history.everything(gallery)}


def put_right(gallery, settings, owners):
    """Answer as someone would who knows each track's owner. Return the number of answers.

    Each is about one walk: the first on the review page, or else the latest one that is wrong.
    """
    given = 0
    while wrong := [track for track, who in verdicts(gallery).items() if who != owners[track]]:
        groups = review.review(gallery).groups
        track = groups[0].walks[0].track if groups else wrong[0]
        answers.answer(gallery, settings, [track], "yes", owners[track])
        given += 1
    return given
