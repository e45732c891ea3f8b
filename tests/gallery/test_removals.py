"""Neither an import nor a restore undoes an erasure or a removal."""

import pytest

from gaitstream.enrolment.erasure import forget
from gaitstream.enrolment.files import enrol_files
from gaitstream.enrolment.named_walks import find_named_walks
from gaitstream.gallery import people, walks
from gaitstream.gallery.store import FILE_NAME, Gallery
from tests.support.command import gaitstream
from tests.support.made import as_json, folder


def held(gallery):
    return {person.name: person.walks for person in people.everyone(gallery)}


@pytest.fixture
def clips(tmp_path, settings):
    """Two people, backed up. Then Ann is forgotten, and one of Bob's walks removed."""
    root = tmp_path / "clips"
    for who, name in enumerate(("Ann", "Bob")):
        for take in range(2):
            folder(root / name / str(take), who, take)
    with Gallery.open() as gallery:
        enrol_files(gallery, settings, find_named_walks(root).walks)
        gaitstream("backup", tmp_path / "backup")
        forget(gallery, settings, people.id_of(gallery, "Ann"))
        walks.remove(gallery, 3)
    return root


def test_importing_the_folder_again_adds_only_what_is_new(clips, gallery, settings):
    folder(clips / "Ann" / "2", 0, 2)
    folder(clips / "Bob" / "2", 1, 2)
    assert len(as_json("enroll", "--from", clips)["skipped"]) == 2
    assert held(gallery) == {"Bob": 2}
    enrol_files(gallery, settings, [("Bob", str(clips / "Bob/0")), ("Ann", str(clips / "Ann/0"))])
    assert held(gallery) == {"Ann": 1, "Bob": 3}


def test_a_removed_walk_can_be_filed_under_its_right_name(clips, gallery, settings):
    (clips / "Cat").mkdir()
    (clips / "Bob/0").rename(clips / "Cat/0")
    enrol_files(gallery, settings, find_named_walks(clips).walks, skip_removed=True)
    assert held(gallery) == {"Bob": 1, "Cat": 1}


def test_restoring_after_the_gallery_is_lost(clips, home, tmp_path):
    (home / FILE_NAME).write_bytes(b"damaged" * 1000)
    assert "Move that one file" in gaitstream("people", "list", status=2).stderr
    (home / FILE_NAME).unlink()
    gaitstream("restore", tmp_path / "backup")
    with Gallery.open() as gallery:
        assert held(gallery) == {"Bob": 1}
        gaitstream("restore", tmp_path / "backup", "--yes", "--include-erased")
        assert held(gallery) == {"Ann": 2, "Bob": 2}


def test_an_old_backup_does_not_remove_a_walk_that_was_enrolled_again(
    clips, gallery, settings, tmp_path
):
    gaitstream("backup", tmp_path / "without")
    enrol_files(gallery, settings, [("Bob", str(clips / "Bob/0"))])
    gaitstream("backup", tmp_path / "with")
    for name in ("without", "with"):
        gaitstream("restore", tmp_path / name, "--yes")
    assert held(gallery) == {"Bob": 2}
