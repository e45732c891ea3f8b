"""KTH as the days of a site: half of its people are enrolled, and each day ends with a review."""

import random
from collections import Counter

from gaitstream.enrolment import answers
from gaitstream.enrolment.changes import Offer, enrol
from gaitstream.enrolment.models import current_model
from gaitstream.evaluation.corpus import extract_corpus
from gaitstream.evaluation.datasets import find_data_set
from gaitstream.gait.packing import unpack_walk
from gaitstream.gallery import history, people, review, silhouettes
from gaitstream.gallery.store import Gallery
from gaitstream.workers.verdicts import judge
from tests.support import made

DAYS = {"d3": "other clothes", "d4": "indoors", "d2": "diagonal"}
ENROLLED_FROM = ("d1-1", "d1-2", "d1-3")


def read_walks(kth, settings):
    recordings = find_data_set(kth).recordings
    return longest_walks(extract_corpus(recordings, settings, lambda _: None))


def longest_walks(corpus):
    """Map each (person, clip) to its longest walk."""
    return {
        (one.person, one.path.stem): unpack_walk(tracks.walks[0])
        for one, tracks in sorted(corpus.tracks.items(), key=lambda pair: pair[0].path)
        if tracks.walks
    }


def live_through(walks, settings, folder, seed, enrolled=6, days=DAYS):
    """Return counts by (day, what), as they stand after the last day.

    Each evening the user truthfully answers the first question about each person, and no more.
    """
    everyone = sorted({who for who, _ in walks})
    known = random.Random(seed).sample(everyone, enrolled)
    folder.mkdir()
    with Gallery(folder / "gallery.sqlite3") as gallery:
        first = [(who, clip) for who, clip in walks if who in known and clip in ENROLLED_FROM]
        enrol(gallery, settings, [Offer(who, walks[who, clip], "d1") for who, clip in first])
        truth = {}
        for day in days:
            model = current_model(gallery, settings)
            for who, clip in (key for key in walks if key[1].startswith(day)):
                seen = made.sighting(camera=day, shown=walks[who, clip])
                (event,) = judge(model, [seen])
                silhouettes.keep_recent(gallery, seen, event.data.person_id)
                history.record(gallery, [event])
                truth[seen.track] = people.id_of(gallery, who)
            asked = set()
            while groups := [
                one for one in review.review(gallery).groups if one.person_id not in asked
            ]:
                asked.add(who := groups[0].person_id)
                track = groups[0].walks[0].track
                answers.answer(
                    gallery, settings, [track], "yes" if truth[track] else "nobody", truth[track]
                )
        return _count((event["data"] for event in history.everything(gallery)), truth)


def _count(rows, truth):
    counts = Counter()
    for data in rows:
        owner, answered = truth[data["track"]], data.get("by") == "person"
        first, last = data.get("original", data)["person_id"], data["person_id"]
        facts = {
            "walks": True,
            "wrong": last not in (None, owner),
            "theirs": owner,
            "named at first": owner and first == owner,
            "labelled": owner and answered,
            "named by evidence": owner and last == owner and data.get("by") == "evidence",
            "named": owner and last == owner,
        }
        counts.update((data["camera"], what) for what, holds in facts.items() if holds)
    return counts
