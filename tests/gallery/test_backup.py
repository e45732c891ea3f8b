import gzip
import stat
from dataclasses import astuple
from datetime import date, timedelta
from pathlib import Path

import pytest

from gaitstream.bus.models import fetch_model
from gaitstream.enrolment.erasure import finish, forget
from gaitstream.enrolment.models import current_model
from gaitstream.errors import InputError, SetupError
from gaitstream.gait.packing import pack_walk
from gaitstream.gallery import audit, backup, history, people, schema, silhouettes, store, walks
from gaitstream.gallery.store import Gallery
from tests.support.command import gaitstream
from tests.support.made import AWKWARD, bytes_under, contents, enrolled, event, sighting, walk

VERSION_1 = Path(__file__).with_name("version-1.sqlite3.gz")
"""Generated walkers, as the first release stored them. Never make it again: add a version-2."""


@pytest.fixture
def saved(gallery, tmp_path):
    """A backup of two people, who are still enrolled."""
    ann, bob = enrolled(gallery, "Annabel", 1, consent="Form 1"), enrolled(gallery, "Robertson", 2)
    history.record(gallery, [event(gallery, ann, near=[bob]), event(gallery, bob, near=[ann])])
    silhouettes.keep_recent(gallery, sighting(3))
    backup.write_backup(gallery, tmp_path / "saved")
    return tmp_path / "saved"


def restore(gallery, settings, path, **options):
    with backup.opened_backup(gallery, path) as copy:
        traces = backup.restore(gallery, copy, backup.plan_restore(gallery, copy, **options))
    assert finish(gallery, settings, traces) is None


def test_a_backup_restores_on_a_new_machine(gallery, settings, saved, tmp_path):
    path = tmp_path / "a ?#% name"
    assert "2 people with 4 walks" in gaitstream("backup", path).stdout
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert pack_walk(walk(3))[300:400] not in path.read_bytes()
    said = gaitstream("restore", path, env={"GAITSTREAM_HOME": str(tmp_path / "new")}).stdout
    assert "forget them again" in said
    assert {file.name for file in tmp_path.iterdir()} == {"saved", path.name, "new"}
    with Gallery(tmp_path / "new" / store.FILE_NAME) as new:
        assert people.everyone(new) == people.everyone(gallery)
        assert history.page(new) == history.page(gallery)
        here, there = (current_model(one, settings).recogniser for one in (gallery, new))
        assert there.judge([walk(1, 3)]) == here.judge([walk(1, 3)])


def test_a_backup_overwrites_nothing_unasked(gallery, saved):
    assert "--force" in gaitstream("backup", saved, status=2).stderr
    assert "gallery itself" in gaitstream("backup", gallery.path, "--force", status=2).stderr
    assert "Cannot write" in gaitstream("backup", saved.parent / "no" / "b", status=1).stderr


def test_people_erased_since_the_backup_stay_erased(gallery, settings, saved, home):
    ann = people.find(gallery, "Annabel").id
    assert "1 backup or export" in gaitstream("people", "forget", "Annabel", "--yes").stdout
    assert "Left out 1 person erased since" in gaitstream("restore", saved, "--yes").stdout
    assert b"Annabel" not in bytes_under(home)
    assert not gallery.value("SELECT count(*) FROM events WHERE instr(body, ?)", ann)
    restore(gallery, settings, saved, include_erased=True)
    assert people.find(gallery, "Annabel").id == ann
    assert len(history.page(gallery).events) == 2


def test_restoring_asks_and_erases_those_enrolled_since(gallery, settings, saved, home, tmp_path):
    enrolled(gallery, "Cyprian", 3)
    backup.write_backup(gallery, tmp_path / "later")
    before = contents(gallery)
    assert "erased: Cyprian" in gaitstream("restore", saved, input="n\n", status=1).stderr
    assert contents(gallery) == before
    restore(gallery, settings, saved)
    assert b"Cyprian" not in bytes_under(home)
    restore(gallery, settings, tmp_path / "later")
    assert people.find(gallery, "Cyprian").walks == 2


def test_terms_and_history_since_the_backup_stand(gallery, settings, saved):
    ann, day = people.find(gallery, "Annabel").id, date.today() + timedelta(days=3)
    people.set_expiry(gallery, ann, day)
    history.record(gallery, [event(gallery, ann)])
    logged = audit.entries(gallery)
    restore(gallery, settings, saved)
    assert people.find(gallery, ann).expires_on == day
    assert len(history.page(gallery).events) == 3
    assert audit.entries(gallery)[1:] == logged


def test_workers_take_the_restored_model_though_the_lost_gallery_was_further_on(
    gallery, with_redis, bus, saved, tmp_path
):
    for who in (3, 4, 5):
        enrolled(gallery, f"Later {who}", who, settings=with_redis)
    with Gallery(tmp_path / "new.sqlite3") as new:
        restore(new, with_redis, saved)
    assert sorted(fetch_model(bus).names.values()) == ["Annabel", "Robertson"]


def test_workers_take_the_model_of_another_gallerys_backup(with_redis, bus, saved, tmp_path):
    bus.redis.flushall()
    with Gallery(tmp_path / "new.sqlite3") as new:
        enrolled(new, "Trial", 3, settings=with_redis)
        restore(new, with_redis, saved)
        assert sorted(fetch_model(bus).names.values()) == ["Annabel", "Robertson"]
        assert forget(new, with_redis, people.find(new, "Annabel").id) is None


@pytest.mark.parametrize(
    ("spoil", "error", "cause"),
    [
        (lambda data: b"", InputError, "not a backup"),
        (lambda data: b"PK" + data, InputError, "not a database"),
        (lambda data: data[: len(data) // 2], InputError, "malformed"),
        (lambda data: data.replace(b"GSWK\2\0", b"GSWK\0\0"), InputError, "walk cannot be read"),
        (lambda data: data[:63] + bytes([schema.VERSION + 1]) + data[64:], SetupError, "newer"),
    ],
)
def test_a_bad_backup_changes_nothing(gallery, settings, saved, spoil, error, cause):
    saved.write_bytes(spoil(saved.read_bytes()))
    before = contents(gallery)
    with pytest.raises(error, match=cause):
        restore(gallery, settings, saved)
    assert contents(gallery) == before
    assert not gallery.draft_path.exists()


@pytest.mark.parametrize("use", ["gallery", "backup"])
def test_what_the_first_release_stored_still_opens(home, settings, tmp_path, use):
    path = home / store.FILE_NAME if use == "gallery" else tmp_path / "backup"
    path.write_bytes(gzip.decompress(VERSION_1.read_bytes()))
    with Gallery.open() as gallery:
        if use == "backup":
            restore(gallery, settings, path)
        first, second = people.everyone(gallery)
        assert astuple(first)[1:4] == (AWKWARD, "Form 1", date(2999, 12, 31))
        assert (second.name, second.walks) == ("山田 太郎", 2)
        stored = list(silhouettes.load_all(gallery))
        assert [silhouettes.digest(one.walk) for one in stored] == list(walks.owners(gallery))
        assert 0.8 < stored[0].walk.cycles[0].period_s < 1.5
        (verdict,) = current_model(gallery, settings).recogniser.judge([stored[-1].walk])
        assert verdict.candidates[0].person_id == second.id
        camera, named = (one["data"] for one in history.everything(gallery))
        assert (camera["status"], named["candidates"][1]["person"]) == ("down", second.name)
        assert [one.action for one in audit.entries(gallery)].count("erase") == 1
