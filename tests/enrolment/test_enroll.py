import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from gaitstream.bus.models import fetch_model
from gaitstream.enrolment import changes, models
from gaitstream.enrolment.changes import Offer, enrol, enrol_recent
from gaitstream.enrolment.files import enrol_files
from gaitstream.enrolment.named_walks import find_named_walks
from gaitstream.errors import InputError, SetupError
from gaitstream.gallery import audit, people, silhouettes, walks
from gaitstream.gallery.store import ConflictError, Gallery
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from tests.support.command import gaitstream
from tests.support.made import AWKWARD, as_json, body, contents, enrolled, folder, sighting, walk
from tests.support.needs import free_port

SIZE = (480, 200)


def interrupt(*_, **__):
    raise KeyboardInterrupt


def test_unusable_walks_are_reported_and_the_rest_enrolled(tmp_path, gallery):
    good = film(tmp_path / "good.mp4", Scene((Passage(body(1)),), SIZE))
    empty = film(tmp_path / "empty.mp4", Scene((), SIZE, seconds=1))
    result = gaitstream("enroll", AWKWARD, empty, good, tmp_path / "gone.mp4", status=1)
    assert f"Enrolled {AWKWARD} with 1 walk." in result.stdout
    assert "Advice:" in result.stdout
    first, second = result.stderr.splitlines()
    assert "empty.mp4: no usable walk: nothing moved" in first
    assert "gone.mp4" in second
    assert [(one.name, one.walks) for one in people.everyone(gallery)] == [(AWKWARD, 1)]


def test_a_clip_with_two_walkers_is_refused(tmp_path, gallery, settings):
    both = (Passage(body(1), height=0.5), Passage(body(2), start_s=2.5, height=0.5))
    clip = film(tmp_path / "two.mp4", Scene(both, SIZE))
    result = enrol_files(gallery, settings, [("Ann", str(clip))])
    assert "two people walk at once" in result.refused[0]
    assert people.everyone(gallery) == []


def test_it_says_when_it_adds_to_someone_and_notices_a_copy(tmp_path, gallery):
    ann = enrolled(gallery, "Zoë", 1, takes=1)
    copy, new = folder(tmp_path / "copy", 1, 0), folder(tmp_path / "new", 1, 1)
    said = gaitstream("enroll", " ZOE\u0308", copy, new, new).stdout
    assert "Added 1 walk to Zoë, who was already enrolled and now has 2." in said
    assert said.count("already has this walk") == 2
    assert people.names(gallery) == {ann: "Zoë"}


def test_one_walk_cannot_be_two_peoples(gallery, settings):
    enrolled(gallery, "Ann", 1, takes=1)
    before = contents(gallery)
    offers = [Offer("Bob", walk(1)), Offer("Cy", walk(3)), Offer("Di", walk(3))]
    taken, *doubtful = enrol(gallery, settings, offers).refused
    assert "already enrolled as Ann" in taken
    assert ["under another name" in line for line in doubtful] == [True, True]
    assert contents(gallery) == before


def test_from_a_folder_as_users_keep_one(tmp_path, gallery):
    for name, who in (("Zoe\u0308", 1), ("山田 太郎", 2)):
        for take in (0, 1):
            folder(tmp_path / name / f"walk {take}", who, take)
    for litter in (".DS_Store", "README.txt", "Zoe\u0308/consent.PDF", "Zoe\u0308/._walk.mp4"):
        (tmp_path / litter).write_text("x")
    result = as_json("enroll", "--from", tmp_path, "--consent", "Forms in room 4")
    assert [(one["person"]["name"], one["walks"]) for one in result["added"]] == [
        ("Zoë", 2),
        ("山田 太郎", 2),
    ]
    assert {person.consent for person in people.everyone(gallery)} == {"Forms in room 4"}
    before = contents(gallery)
    # At another frame rate the silhouettes would differ, but the files are still the same.
    assert len(as_json("enroll", "--from", tmp_path, "--fps", 50)["repeated"]) == 4
    assert contents(gallery) == before


def test_a_folder_laid_out_wrongly_gets_the_cause(tmp_path):
    with pytest.raises(InputError, match="holds no walks"):
        find_named_walks(tmp_path)
    folder(tmp_path / "Ann", 1)
    (tmp_path / "Bob").mkdir()
    (tmp_path / "cy.mp4").touch()
    shutil.copytree(tmp_path / "Ann", tmp_path / "unknown" / "1")
    causes = ("only images", "no walks", "its person's name", "strangers")
    found = find_named_walks(tmp_path)
    assert all(cause in line for cause, line in zip(causes, found.problems, strict=True))
    assert found.walks == []


@pytest.mark.parametrize(
    ("module", "step"),
    [(changes, "fit_sorted"), (changes, "advise"), (silhouettes, "add"), (Gallery, "advance")],
)
def test_an_interrupted_enrolment_changes_nothing(gallery, monkeypatch, module, step):
    enrolled(gallery, "Ann", 1)
    before = contents(gallery), gallery.model_path.read_bytes()
    monkeypatch.setattr(module, step, interrupt)
    with pytest.raises(KeyboardInterrupt):
        enrolled(gallery, "Bob", 2)
    assert (contents(gallery), gallery.model_path.read_bytes()) == before


def test_an_interrupt_after_saving_does_not_pass_for_a_failure(gallery, settings, monkeypatch):
    monkeypatch.setattr(models, "publish", interrupt)
    result = enrol(gallery, settings, [Offer("Ann", walk(1))])
    assert (len(result.added), "is saved" in result.warning) == (1, True)


def test_a_full_disk_is_one_line_and_changes_nothing(gallery):
    before = contents(gallery)
    with pytest.raises(SetupError, match="full"), Gallery.open() as cramped:  # noqa: PT012
        cramped.db.execute("PRAGMA max_page_count = 1")
        enrolled(cramped, "Ann", 1, takes=4)
    assert contents(gallery) == before


def test_enrolments_at_once_all_reach_the_workers(gallery, with_redis, bus):
    def add(who):
        with Gallery.open() as own:
            return enrolled(own, f"Walker {who}", who, settings=with_redis)

    with ThreadPoolExecutor(3) as threads:
        ids = set(threads.map(add, range(3)))
    assert set(fetch_model(bus).names) == ids == {one.person_id for one in audit.entries(gallery)}


def test_with_redis_down_it_enrols_and_says_so(tmp_path, gallery):
    url = f"redis://127.0.0.1:{free_port()}"
    result = gaitstream("enroll", "Ann", folder(tmp_path / "1", 1), "--redis", url)
    assert "the workers do not have it yet" in result.stderr
    assert people.find(gallery, "Ann").walks == 1


def test_a_recent_walk_is_enrolled_only_if_it_was_alone(gallery, settings):
    lone, crowded = sighting(1), sighting(2, alone=False)
    for one in (lone, crowded):
        silhouettes.keep_recent(gallery, one)
    with pytest.raises(ConflictError, match="Someone else"):
        enrol_recent(gallery, settings, "Ann", [lone.track, crowded.track])
    gaitstream("enroll", "Ann", "--track", lone.track)
    (record,) = walks.walks_of(gallery, people.find(gallery, "Ann").id)
    assert (record.track, record.camera) == (lone.track, "hall")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Ann"], "Give one of"),
        (["Ann", "a.mp4", "--from", "clips"], "Give one of"),
        (["Ann", "a.mp4", "--expires", "1/2/2040"], "YYYY-MM-DD"),
        (["Ann", "a.mp4", "--expires", date.today() - timedelta(days=2)], "has passed"),
        (["Ann", "Lee", "a.mp4"], '"Ann Lee"'),
        ([__file__, "a.mp4"], "name comes first"),
        ([" ", "a.mp4"], "cannot be empty"),
        (["Ann", "rtsp://user:secret@127.0.0.1:1/a"], "--camera"),
    ],
)
def test_wrong_usage_is_one_line(arguments, cause):
    (line,) = gaitstream("enroll", *arguments, status=2).stderr.splitlines()
    assert cause in line
    assert "secret" not in line


def test_enrolling_under_a_name_in_use_asks_and_never_changes_the_terms(gallery, tmp_path):
    enrolled(gallery, "Sam", 1, consent="Form 1")
    clip = folder(tmp_path / "walk", 2)
    command = ("enroll", "sam", clip, "--consent", "Form 2", "--expires", "2999-01-01")
    before = contents(gallery)
    assert "same Sam?" in gaitstream(*command, input="n\n", status=1).stderr
    assert contents(gallery) == before
    assert "left as they were" in gaitstream(*command, "--yes").stdout
    person = people.find(gallery, "Sam")
    assert (person.walks, person.consent, person.expires_on) == (3, "Form 1", None)
