"""The service studies the walks that pass: for each camera's statistics, and to learn from them.

It reads them from the kept silhouettes, so it holds nothing that an erasure would have to find.
"""

from collections.abc import Sequence

from gaitstream.bus.models import NamedModel
from gaitstream.enrolment.models import current_model
from gaitstream.gallery import cameras, clock, learnt, silhouettes, unstudied
from gaitstream.gallery.silhouettes import RecentWalk
from gaitstream.gallery.store import Gallery
from gaitstream.recognition.crowd import MIN_CROWD, POOL, crowd_statistics
from gaitstream.recognition.learning import allowance, spare
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.root import Settings
from gaitstream.video.source import FILE_CAMERA

BATCH = 250
"""Walks studied under one hold of the gallery's lock: about a second's work."""


def study(gallery: Gallery, settings: Settings) -> None:
    """Study the new walks, if that is due. What it changes is in the next model to be published."""
    if not clock.doubt(gallery):
        cameras.expire(gallery)
        learnt.expire(gallery)
    if not unstudied.due(gallery, 1):
        return
    with gallery.lock():
        model = current_model(gallery, settings)
        tracks = unstudied.due(gallery, BATCH)
        walks = silhouettes.load_kept(gallery, tracks)
        _adapt(gallery, model, walks)
        if settings.recognition.learn:
            _learn(gallery, model, walks)
        with gallery.transaction():
            unstudied.done(gallery, tracks)
            if gallery.generation != model.generation:
                unstudied.pause(gallery)


def _adapt(gallery: Gallery, model: NamedModel, walks: Sequence[RecentWalk]) -> None:
    walks = [one for one in walks if one.camera != FILE_CAMERA]  # Those may come from anywhere.
    with gallery.transaction():
        for one in walks:
            cameras.add_to_pool(gallery, one.track, one.walk.direction)
    for key in {(one.camera, one.walk.direction) for one in walks}:
        if len(tracks := cameras.pool(gallery, *key, POOL)) < MIN_CROWD:
            continue
        pool = [one.walk for one in silhouettes.load_kept(gallery, tracks)]
        if newer := crowd_statistics(pool, model.recogniser):
            older = model.cameras.get(key)
            with gallery.transaction():
                cameras.store(gallery, *key, older.merged(newer) if older else newer)


def _learn(gallery: Gallery, model: NamedModel, walks: Sequence[RecentWalk]) -> None:
    whose = {
        one.track: model.recogniser.worth_learning(one.walk, model.camera(one.camera, one.walk))
        for one in walks
    }
    for person_id in set(filter(None, whose.values())):
        held = {id_: silhouettes.load_walk(gallery, id_) for id_ in learnt.of(gallery, person_id)}
        with gallery.transaction():
            for one in (one for one in walks if whose[one.track] == person_id):
                if not learnt.may_learn(
                    gallery, one.track, silhouettes.digest(one.walk), person_id
                ):
                    continue
                walk = EnrolledWalk(person_id, one.walk, one.camera, learnt=True)
                held[silhouettes.add(gallery, walk, track=one.track)] = one.walk
                while len(held) > allowance(len(model.names)):
                    walk_id = list(held)[spare(list(held.values()))]
                    learnt.drop(gallery, walk_id)
                    del held[walk_id]
                gallery.advance()
