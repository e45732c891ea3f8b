"""Later evidence names earlier walks: after each change, the kept unknown walks are judged again.

A name given here rests on the present model alone. It is taken back once that no longer gives it.
"""

import json
import time
from math import inf

from gaitstream.bus.connection import BUS_ERRORS, Bus, connect_if_any
from gaitstream.bus.models import NamedModel, model_version, recipe_of
from gaitstream.bus.outbox import emit
from gaitstream.enrolment import models
from gaitstream.errors import SetupError
from gaitstream.events import SCORE_DIGITS, revised_event
from gaitstream.gallery import cameras, revisions, second_looks, silhouettes, suggestions
from gaitstream.gallery.history import Json
from gaitstream.gallery.store import Gallery, from_stored
from gaitstream.recognition.second_look import look_again
from gaitstream.recognition.verdict import Verdict
from gaitstream.settings.root import Settings

BATCH = 250
"""Walks judged under one hold of the gallery's lock: about a second's work."""
PATIENCE_S = 1.0
"""After this long, no further batch is begun while someone waits. The service does the rest."""


def follow_up(
    gallery: Gallery, settings: Settings, near: str | None = None
) -> tuple[list[str], str | None]:
    """After a change: publish the model, judge again from the walk `near`, and tell subscribers.

    Return the tracks that this named, and a warning if the workers could not be told.
    """
    with gallery.lock():
        warning = models.publish(gallery, settings)
        named = rejudge(gallery, settings, PATIENCE_S, near)
        return named, warning or tell_subscribers(gallery, settings)


def rejudge(
    gallery: Gallery, settings: Settings, patience_s: float = inf, near: str | None = None
) -> list[str]:
    """Go on with the walks that the present model has not seen. Return the tracks that it named."""
    deadline = time.monotonic() + patience_s
    named: list[str] = []
    model = None
    while is_due(gallery, settings):
        with gallery.lock():
            if gallery.recall("rejudged_with") != (version := _version(gallery, settings)):
                _queue_affected(gallery, settings)
            if tracks := second_looks.next_batch(gallery, BATCH, near):
                if model is None or model.version != version:
                    model = models.current_model(gallery, settings)
                named += _judge(gallery, model, tracks)
        if time.monotonic() > deadline:
            break
    return named


def is_due(gallery: Gallery, settings: Settings) -> bool:
    stale = gallery.recall("rejudged_with") != _version(gallery, settings)
    return stale or second_looks.count(gallery) > 0


def announce(gallery: Gallery, bus: Bus) -> None:
    """Send `walk.revised` for each revision that has none yet. It is safe to repeat."""
    if revisions.unsent(gallery):
        with gallery.lock():  # So that nobody is named after their erasure.
            unsent = revisions.unsent(gallery)
            for ended, by, revised_at in unsent:
                emit(bus, revised_event(ended, by, from_stored(revised_at)))
            revisions.mark_sent(gallery, unsent)


def tell_subscribers(gallery: Gallery, settings: Settings) -> str | None:
    """Announce now if there is a Redis, and return a warning if it fails. The service retries."""
    try:
        if revisions.unsent(gallery) and (bus := connect_if_any(settings)):
            with bus:
                models.refuse_another_site(gallery, bus)
                announce(gallery, bus)
    except (SetupError, *BUS_ERRORS) as error:
        return f"The change is saved, but subscribers have not been told yet. {error}"
    return None


def _queue_affected(gallery: Gallery, settings: Settings) -> None:
    """Other walks or settings bear on every verdict, statistics on one camera's, a name on none."""
    with gallery.transaction():
        before = json.loads(gallery.recall("rejudged_inputs") or "{}")
        fit, updates = models.fingerprint(gallery, settings).hex(), cameras.updates(gallery)
        if before.get("fit") != fit:
            second_looks.queue(gallery)
        else:
            changed = updates.items() ^ before["cameras"].items()
            second_looks.queue(gallery, {camera for camera, _ in changed})
        inputs = json.dumps({"fit": fit, "cameras": updates})
        gallery.remember(rejudged_with=_version(gallery, settings), rejudged_inputs=inputs)


def _version(gallery: Gallery, settings: Settings) -> str:
    return model_version(gallery.id, gallery.generation, recipe_of(settings.recognition))


def _judge(gallery: Gallery, model: NamedModel, tracks: list[str]) -> list[str]:
    kept = silhouettes.load_kept(gallery, tracks)
    refusals = suggestions.refusals(gallery)
    refused = [{who for track, who in refusals if track == one.track} for one in kept]
    statistics = [model.camera(one.camera, one.walk) for one in kept]
    looks = look_again(model.recogniser, [one.walk for one in kept], refused, statistics)
    named = []
    with gallery.transaction():
        for one, (verdict, reach), not_them in zip(kept, looks, refused, strict=True):
            event = revisions.stored(gallery, one.track)
            if not event or event["data"].get("by") == "person":
                continue
            data = _as_data(verdict, model.version)
            if verdict.person_id and verdict.person_id not in not_them:
                if revisions.revise(gallery, one.track, "evidence", data):
                    named.append(one.track)
            else:
                revisions.take_back(gallery, one.track, "evidence")
                suggestions.from_verdict(gallery, data | {"track": one.track}, reach)
        second_looks.done(gallery, tracks)
    return named


def _as_data(verdict: Verdict, model: str) -> Json:
    return {
        "person_id": verdict.person_id,
        "reason": verdict.reason,
        "score": round(verdict.score, SCORE_DIGITS),
        "threshold": round(verdict.threshold, SCORE_DIGITS),
        "model": model,
        "candidates": [
            {"person": None, "person_id": one.person_id, "score": round(one.score, SCORE_DIGITS)}
            for one in verdict.candidates
        ],
    }
