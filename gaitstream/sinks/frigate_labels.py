"""Keep the sub label of one of Frigate's objects equal to what the history says."""

import time
from datetime import datetime
from itertools import pairwise

from gaitstream.frigate.api import Frigate, FrigateError, TrackedObject
from gaitstream.gallery import frigate as records
from gaitstream.gallery import people, suggestions
from gaitstream.gallery.history import Json
from gaitstream.gallery.store import Gallery

SAME_TIME_S = 1.0
"""Two walks that share more time than this are two people, whatever Frigate made of them."""
CONFIRM_PAUSES_S = (0.05, 0.2, 0.5, 1.0)
"""Frigate only queues a label, so it is read back after each of these until it is there."""


def update_label(gallery: Gallery, frigate: Frigate, object_id: str, *, write: bool) -> bool:
    """Return False while Frigate still follows the object.

    An earlier label would turn its face recognition off. Without `write`, ours are only cleared.
    """
    found = frigate.find(object_id)
    if found is not None and found.end_time is None:
        return False
    kept = "" if found is None else _correct(gallery, frigate, found, write)
    with gallery.transaction():
        records.keep_only(gallery, object_id, kept)
        records.settle(
            gallery, object_id, *(found.has_clip, found.has_snapshot) if found else (False, False)
        )
    return True


def _correct(gallery: Gallery, frigate: Frigate, found: TrackedObject, write: bool) -> str:
    """Return the label of ours that the object has afterwards, if any."""
    walks, present = records.walks_of(gallery, found.id), found.sub_label or ""
    if present and not records.is_ours(gallery, found.id, present):
        _offer_for_review(gallery, walks, present)
        return ""
    walker, wanted = _walker(walks) if write else None, ""
    if walker:
        wanted = records.label_for(walker["person"])
        records.note_label(gallery, found.id, walker["person_id"], wanted)
    if wanted == present:
        return wanted
    frigate.label(found.id, wanted)
    for pause_s in CONFIRM_PAUSES_S:
        time.sleep(pause_s)
        after = frigate.find(found.id)
        if after is None or (after.sub_label or "") != present:
            return wanted if after and after.sub_label == wanted else ""
    raise FrigateError("Frigate took a label and did not set it", "See Frigate's log")


def _walker(walks: list[Json]) -> Json | None:
    """A turn or a pause gives one object several walks. They must not disagree."""
    named = {walk["person_id"]: walk for walk in walks if walk["person_id"]}
    shared_s = (
        datetime.fromisoformat(first["ended_at"]) - datetime.fromisoformat(second["started_at"])
        for first, second in pairwise(walks)
    )
    one_person = all(shared.total_seconds() <= SAME_TIME_S for shared in shared_s)
    return next(iter(named.values())) if len(named) == 1 and one_person else None


def _offer_for_review(gallery: Gallery, walks: list[Json], label: str) -> None:
    """Frigate's face library writes a space as an underscore."""
    person_id = people.id_of(gallery, label) or people.id_of(gallery, label.replace("_", " "))
    for walk in walks if person_id else ():
        suggestions.suggest(gallery, walk["track"], str(person_id), "frigate")
