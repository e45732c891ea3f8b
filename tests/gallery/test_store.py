import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from gaitstream.errors import SetupError
from gaitstream.gallery import people, schema, silhouettes, store, walks
from gaitstream.gallery.store import Gallery
from tests.support.command import gaitstream
from tests.support.made import contents, enrolled


def test_the_files_are_for_their_owner_only(gallery, home):
    enrolled(gallery, "Ann", 1)
    assert {stat.S_IMODE(path.stat().st_mode) for path in home.iterdir()} == {0o600}


def test_many_can_make_the_gallery_at_once():
    def identity(_):
        with Gallery.open() as gallery:
            return gallery.id

    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(identity, range(8)))) == 1


def test_a_newer_gallery_is_refused_and_left_alone(home):
    with Gallery.open() as gallery:
        gallery.db.execute(f"PRAGMA user_version = {schema.VERSION + 1}")
    before = gallery.path.read_bytes()
    assert "newer gaitstream" in gaitstream("people", "list", status=2).stderr
    assert gallery.path.read_bytes() == before


def test_an_upgrade_is_all_or_nothing(gallery, monkeypatch):
    enrolled(gallery, "Ann", 1)
    before = contents(gallery)
    step = ["ALTER TABLE people ADD COLUMN badge TEXT", "SELECT * FROM nowhere"]
    monkeypatch.setattr(store, "STEPS", (*schema.STEPS, step))
    monkeypatch.setattr(store, "VERSION", schema.VERSION + 1)
    with pytest.raises(SetupError):
        Gallery.open()
    assert contents(gallery) == before
    step.pop()
    with Gallery.open() as upgraded:
        assert upgraded.db.execute("SELECT name, badge FROM people").fetchall() == [("Ann", None)]


def test_another_programs_database_is_left_alone(home):
    with closing(sqlite3.connect(home / store.FILE_NAME)) as other:
        other.execute("CREATE TABLE recipes (name)")
    with pytest.raises(SetupError, match="another program"):
        Gallery.open()


def test_a_damaged_gallery_says_what_to_do(home):
    (home / store.FILE_NAME).write_bytes(b"not a database" * 100)
    assert "gaitstream restore" in gaitstream("people", "list", status=2).stderr


def test_a_damaged_walk_is_named_and_can_be_removed(gallery):
    enrolled(gallery, "Ann", 1)
    gallery.db.execute("UPDATE walks SET packed = substr(packed, 1, 200) WHERE id = 2")
    with pytest.raises(SetupError, match="remove-walk 2"):
        list(silhouettes.load_all(gallery))
    walks.remove(gallery, 2)
    assert len(list(silhouettes.load_all(gallery))) == 1


def test_a_removed_walks_number_is_not_used_again(gallery):
    ann = enrolled(gallery, "Ann", 1)
    walks.remove(gallery, 2)
    enrolled(gallery, "Ann", 1)
    assert [walk.id for walk in walks.walks_of(gallery, ann)] == [1, 3]
    assert people.find(gallery, ann).walks == 2
