"""Camera statistics and learnt walks, on generated walkers: they show the logic, not accuracy."""

import io
import json
from dataclasses import replace
from datetime import timedelta
from zipfile import ZipFile

import numpy as np
import pytest

from gaitstream.bus.connection import connect
from gaitstream.bus.models import fetch_model
from gaitstream.enrolment import changes, erasure
from gaitstream.enrolment import study as studying
from gaitstream.enrolment.answers import answer
from gaitstream.enrolment.models import current_model
from gaitstream.gallery import backup, cameras, people, walks
from gaitstream.gallery.export import export_person
from gaitstream.gallery.store import DAY
from gaitstream.settings.load import load_settings
from gaitstream.workers.verdicts import judge
from tests.recognition.walkers import walk_of
from tests.support import made
from tests.support.command import gaitstream
from tests.web import rig

DOOR = ("door", "left")
LEARNING = {"recognition.learn": True}


@pytest.fixture
def ids(gallery, settings):
    offers = [changes.Offer(f"P{n}", walk_of(n, take)) for n in range(4) for take in range(3)]
    changes.enrol(gallery, settings, offers)
    return [people.id_of(gallery, f"P{n}") for n in range(4)]


def passes(gallery, who, take=100, person_id=None, **facts):
    walk = replace(walk_of(who, take), direction="left")
    return rig.walked(gallery, person_id, shown=walk, camera="door", **facts).data.track


def crowd(gallery, ids, **facts):
    for who in range(14):
        passes(gallery, who, person_id=ids[who] if who < len(ids) else None, **facts)


def study(gallery, flags=LEARNING):
    gallery.remember(study_after=0)
    studying.study(gallery, load_settings(flags=flags))


def restore(gallery, path):
    with backup.opened_backup(gallery, path) as copy:
        backup.restore(gallery, copy, backup.plan_restore(gallery, copy))


def learnt(gallery, person_id):
    return {walk.track: walk.id for walk in walks.walks_of(gallery, person_id) if walk.learnt}


def test_a_crowds_statistics_reach_the_workers_and_an_erasure_clears_them(
    gallery, with_redis, ids, home
):
    crowd(gallery, ids)
    with connect(with_redis) as bus:
        for _ in range(2):
            erasure.housekeep(gallery, with_redis, bus)
        kept = cameras.statistics(gallery)[DOOR]
        np.testing.assert_array_equal(fetch_model(bus).cameras[DOOR].mean, kept.mean)
        assert not learnt(gallery, ids[0])
        piece = kept.to_bytes()[100:140]
        assert piece in made.bytes_under(home)

        assert erasure.forget(gallery, with_redis, ids[0]) is None
        erasure.housekeep(gallery, with_redis, bus)
        assert not fetch_model(bus).cameras
    assert piece not in made.bytes_under(home)


def test_statistics_serve_only_their_camera_and_direction(gallery, settings, ids):
    def scores():
        seen = [
            made.sighting(camera=camera, shown=replace(walk_of(who, view_deg=54), direction=way))
            for who in range(4)
            for camera, way in (DOOR, ("door", "right"), ("hall", "left"))
        ]
        events = judge(current_model(gallery, settings), seen)
        return np.reshape([event.data.score for event in events], (4, 3)).sum(axis=0).tolist()

    before = scores()
    for who in range(14):
        rig.walked(gallery, shown=walk_of(who, 102, view_deg=54), camera="door")
    study(gallery, {})
    after = scores()
    assert after[0] > before[0]
    assert after[1:] == before[1:]


def test_a_crowd_gathers_over_a_day_and_no_longer(gallery, ids):
    for who in range(14):
        passes(gallery, who, age=timedelta(hours=10 * (14 - who)))
    study(gallery)
    assert not cameras.statistics(gallery)
    for who in range(14):
        passes(gallery, who, 102)
        study(gallery)
    assert DOOR in cameras.statistics(gallery)


def test_files_from_no_named_camera_give_none(gallery, ids):
    for who in range(14):
        rig.walked(gallery, shown=walk_of(who), camera="file")
    study(gallery)
    assert not cameras.statistics(gallery)


def test_statistics_stay_out_of_backups_and_expire(gallery, ids, tmp_path):
    crowd(gallery, ids)
    study(gallery, {})
    piece, generation = cameras.statistics(gallery)[DOOR].to_bytes()[100:140], gallery.generation
    backup.write_backup(gallery, tmp_path / "copy")
    assert piece not in (tmp_path / "copy").read_bytes()
    gallery.db.execute("UPDATE camera_statistics SET time = time - ?", (31 * DAY,))
    study(gallery)
    assert not cameras.statistics(gallery)
    assert gallery.generation > generation


def test_only_a_sure_lone_named_walk_is_learnt(gallery, settings, ids):
    sure = passes(gallery, 0, 100, ids[0])
    passes(gallery, 0, 100, ids[0])  # The same file, read again.
    passes(gallery, 0, 101, ids[0], alone=False)
    passes(gallery, 50, 100, ids[0])
    passes(gallery, 1, 100, ids[0])
    answer(gallery, settings, [passes(gallery, 0, 102, ids[0])], "no", ids[0])
    study(gallery)
    assert [list(learnt(gallery, one)) for one in ids] == [[sure], [], [], []]
    assert current_model(gallery, settings).recogniser.templates.learnt.sum() == 1


def test_a_change_is_followed_by_a_pause(gallery, ids):
    passes(gallery, 0, 100, ids[0])
    study(gallery)
    gallery.db.execute("UPDATE gallery SET study_after = study_after + 60e6")
    passes(gallery, 0, 101, ids[0])
    studying.study(gallery, load_settings(flags=LEARNING))
    assert len(learnt(gallery, ids[0])) == 1
    gallery.db.execute("UPDATE gallery SET study_after = study_after + ?", (DAY,))  # A wrong clock.
    studying.study(gallery, load_settings(flags=LEARNING))
    assert len(learnt(gallery, ids[0])) == 2


def test_learnt_walks_are_bounded_and_expire(gallery, ids, monkeypatch):
    monkeypatch.setattr("gaitstream.recognition.learning.MOST_EACH", 2)
    for take in range(100, 104):
        passes(gallery, 0, take, ids[0])
    study(gallery)
    assert len(learnt(gallery, ids[0])) == 2
    gallery.db.execute("UPDATE walks SET enrolled_at = enrolled_at - ?", (366 * DAY,))
    study(gallery)
    assert [walk.learnt for walk in walks.walks_of(gallery, ids[0])] == [False] * 3


@pytest.fixture
def track(gallery, ids):
    """Of the first person's one learnt walk."""
    track = passes(gallery, 0, 100, ids[0])
    study(gallery)
    assert list(learnt(gallery, ids[0])) == [track]
    return track


def test_a_learnt_walk_is_marked_everywhere_and_erased(gallery, settings, ids, track):
    assert gaitstream("people", "show", "P0").stdout.count("(learnt)") == 1
    with rig.serving() as api:
        assert api.get(f"/api/people/{ids[0]}").json()["learnt_walks"] == 1
        listed = api.get(f"/api/people/{ids[0]}/walks").json()
    export_person(gallery, ids[0], archive := io.BytesIO())
    exported = json.loads(ZipFile(archive).read("person.json"))["walks"]
    for found in (listed, exported):
        assert [walk["learnt"] for walk in found] == [False, False, False, True]
    erasure.forget(gallery, settings, ids[0])
    assert not walks.owners(gallery, learnt=True)


@pytest.mark.parametrize("how", ["unlearn", "api", "remove-walk", "no"])
def test_a_removed_one_is_not_learnt_again_or_restored(gallery, ids, track, tmp_path, how):
    backup.write_backup(gallery, tmp_path / "copy")
    restore(gallery, tmp_path / "copy")
    walk_id = learnt(gallery, ids[0])[track]
    if how == "api":
        with rig.serving() as api:
            assert api.delete(f"/api/people/{ids[0]}/learnt").status_code == 200
    elif how == "no":
        answer(gallery, load_settings(), [track], "no", ids[0])
    else:
        gaitstream("people", how, "P0" if how == "unlearn" else walk_id)
    restore(gallery, tmp_path / "copy")
    passes(gallery, 0, 101, ids[0])
    study(gallery)
    assert people.find(gallery, "P0").walks == 3

    gallery.db.execute("UPDATE audit SET time = time - ?", (8 * DAY,))
    passes(gallery, 0, 100, ids[0])
    later = passes(gallery, 0, 102, ids[0])
    study(gallery)
    assert list(learnt(gallery, ids[0])) == [later]


@pytest.mark.parametrize("how", ["keep", "yes", "enrol"])
def test_a_persons_word_makes_it_a_labelled_walk(gallery, settings, ids, track, how):
    if how == "keep":
        gaitstream("people", "keep-walk", learnt(gallery, ids[0])[track])
    elif how == "yes":
        answer(gallery, settings, [track], "yes", ids[0])
    else:
        changes.enrol_recent(gallery, settings, "P0", [track])
    assert [walk.learnt for walk in walks.walks_of(gallery, ids[0])] == [False] * 4
    templates = current_model(gallery, settings).recogniser.templates
    assert not templates.learnt.any()


def test_a_wrong_label_takes_with_it_what_it_taught(gallery, settings, ids, track):
    offers = [changes.Offer("P0", walk_of(52, take)) for take in range(3)]
    changes.enrol(gallery, settings, offers)
    wrong = walks.walks_of(gallery, ids[0])[-1].id
    stranger = passes(gallery, 52, 100, ids[0])
    study(gallery)
    assert list(learnt(gallery, ids[0])) == [track, stranger]
    changes.remove_walk(gallery, settings, wrong)
    assert list(learnt(gallery, ids[0])) == [track]
