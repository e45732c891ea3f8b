"""Enrolling and managing people over HTTP, with no Redis."""

import csv
import io
import json
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from zipfile import ZipFile

import cv2
import numpy as np
import pytest

from gaitstream.enrolment.changes import Offer, enrol
from gaitstream.gallery import people
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from tests.support import made
from tests.support.made import AWKWARD
from tests.support.needs import wait_for
from tests.web import rig


def upload(api, *videos, name=AWKWARD, **fields):
    files = [("videos", video) for video in videos]
    return api.post("/api/people", data={"name": name, **fields}, files=files)


def picture(answer):
    assert answer.headers["Content-Type"] == "image/png"
    return cv2.imdecode(np.frombuffer(answer.content, np.uint8), cv2.IMREAD_UNCHANGED) / 255


def test_an_upload_enrols_what_it_can_and_leaves_no_video(api, clip, home):
    video = clip.read_bytes()
    until = str(date.today() + timedelta(days=9))
    files = [("../Zoë's walk.mp4", video), ("notes.mp4", b"not a video")]
    result = upload(api, *files, consent="Form 12", expires_on=until).json()

    (added,), (refused,) = result["added"], result["refused"]
    assert (added["walks"], added["new"]) == (1, True)
    assert "notes.mp4" in refused
    assert str(home) not in refused
    assert "more_walks" in [advice["kind"] for advice in result["advice"]]
    (person,) = api.get("/api/people").json()
    assert (person["name"], person["consent"], person["expires_on"]) == (AWKWARD, "Form 12", until)
    (walk,) = api.get(f"/api/people/{person['id']}/walks").json()
    assert walk["source"] == "../Zoë's walk.mp4"
    assert video[5000:5100] not in made.bytes_under(home)
    assert not list(home.glob(".gaitstream-uploads-*/*/1"))

    again = upload(api, ("copy", video)).json()
    assert (again["added"], len(again["repeated"])) == ([], 1)


@pytest.mark.parametrize(
    ("file_name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{clip}\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "ffconcat version 1.0\nfile 2\n"),
        ("empty.mp4", ""),
    ],
)
def test_an_upload_is_never_read_as_a_playlist(api, clip, home, file_name, text):
    """The second list names the upload that follows it, which is a good clip."""
    listing = (file_name, text.format(clip=clip).encode())
    answer = upload(api, listing)
    assert answer.status_code == 422
    assert file_name in answer.json()["detail"]
    assert api.get("/api/people").json() == []
    assert not list(home.glob(".gaitstream-uploads-*/*/1"))
    if "ffconcat" in text:
        result = upload(api, listing, ("good.mp4", clip.read_bytes())).json()
        assert (len(result["refused"]), result["repeated"]) == (1, [])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": " "}, "name cannot be empty"),
        ({"expires_on": "2001-01-01"}, "has passed"),
        ({"expires_on": "31/12/2099"}, "expires_on"),
        ({"expires": "2099-12-31"}, "expires"),
    ],
)
def test_a_bad_field_is_named(api, clip, fields, cause):
    answer = upload(api, ("walk.mp4", clip.read_bytes()), **fields)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


def test_stopping_the_server_abandons_an_enrolment(api, gallery, clip, home):
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(upload, api, *[("walk.mp4", clip.read_bytes())] * 15)
        wait_for(lambda: list(home.glob(".gaitstream-uploads-*/*/1")))
        api.stop.set()
    assert answer.result().status_code in (503, 500)  # 500 if it outlasts the server's patience.
    assert people.everyone(gallery) == []
    wait_for(lambda: not list(home.glob(".gaitstream-uploads-*/*/1")))


def test_a_server_removes_only_the_videos_that_a_killed_one_left(home):
    for name in (".gaitstream-uploads-old", "upload-mine"):
        (home / name).mkdir()
        (home / name / "1").write_bytes(b"video")
    with rig.serving() as first:
        first.get("/api/about")
        (held,) = home.glob(".gaitstream-uploads-*")
        assert tempfile.gettempdir() == str(held) != str(home / ".gaitstream-uploads-old")
        with rig.serving() as second:
            second.get("/api/about")
            assert held.exists()
    assert [path.name for path in home.glob("*upload*")] == ["upload-mine"]


def test_search_and_order_ignore_accents_and_punctuation(api, gallery):
    names = ["Anne-Marie", "Émile", "O\u2019Brien", "Søren", "Weiß", "Zoë", "李明"]
    for name in reversed(names):
        people.add(gallery, people.new_id(), name)

    def found(search):
        return [one["name"] for one in api.get("/api/people", params={"search": search}).json()]

    assert found("") == names
    typed = ["anne marie", "EMIL", "o'brien", "soren", "weiss", "zoe", "李"]
    assert list(map(found, typed)) == [[name] for name in names]
    assert found("%") == []


def test_a_removed_pass_comes_back_and_a_damaged_file_says_that_it_was_used(api, tmp_path):
    passages = [Passage(made.body(1), start_s=s, rightwards=s > 2) for s in (1, 8)]
    video = film(tmp_path / "two.ts", Scene(tuple(passages), size=(320, 180))).read_bytes()
    result = upload(api, ("two.ts", video)).json()
    assert result["used"] == {"two.ts": 2}
    api.delete("/api/walks/1")
    again = upload(api, ("two.ts", video)).json()
    assert (again["used"], len(again["repeated"])) == ({"two.ts": 1}, 1)

    api.delete(f"/api/people/{result['added'][0]['person']['id']}")
    spoilt = video[: len(video) * 3 // 4] + bytes(8000) + video[len(video) * 3 // 4 + 8000 :]
    result = upload(api, ("spoilt.ts", spoilt), ("text.ts", b"text")).json()
    assert (list(result["used"]), result["damaged"]) == (["spoilt.ts"], result["refused"][:1])


def test_a_warning_about_a_walk_can_be_dismissed(api, gallery, settings):
    person_id = made.enrolled(gallery, "one", 1, takes=4)
    enrol(gallery, settings, [Offer("one", made.walk(3))])

    def doubted():
        return [one["walk_id"] for one in api.get("/api/advice").json() if one["walk_id"]]

    assert doubted() == [5]
    assert api.patch("/api/walks/5", json={"checked": True}).is_success
    assert (doubted(), people.find(gallery, person_id).walks) == ([], 5)


def test_a_change_is_made_whole_or_not_at_all(api, gallery):
    route = f"/api/people/{made.enrolled(gallery, 'one', 1, consent='Form 1')}"
    made.enrolled(gallery, "two", 2)
    before = api.get(route).json()
    refused = [
        ({"name": "TWO", "consent": "new"}, 409),
        ({"name": "new", "expires_on": "2001-01-01"}, 422),
        ({"name": None}, 422),
        ({"name": "\ud800"}, 422),
        ({"nmae": "new"}, 422),
    ]
    for change, status in refused:
        headers = {"Content-Type": "application/json"}
        assert api.patch(route, content=json.dumps(change), headers=headers).status_code == status
    assert api.get(route).json() == before

    assert api.patch(route, json={"name": "new"}).json()["person"] == before | {"name": "new"}
    assert api.patch(route, json={"consent": None}).json()["person"]["consent"] is None


def test_a_walk_is_shown_and_removed_and_the_advice_follows(api, gallery):
    person_id = made.enrolled(gallery, "one", 1, takes=2)
    first, second = api.get(f"/api/people/{person_id}/walks").json()
    for route in (f"/api/walks/{first['id']}", f"/api/people/{person_id}"):
        assert picture(api.get(f"{route}/gei.png")) == pytest.approx(made.walk(1).gei, abs=0.003)
    advice = api.get("/api/advice").json()

    assert api.delete(f"/api/walks/{first['id']}").json() == {"warning": None}
    assert api.get(f"/api/people/{person_id}/walks").json() == [second]
    assert api.get("/api/advice").json() != advice
    for gone in (first["id"], 10**30):
        assert api.delete(f"/api/walks/{gone}").status_code == 404


def test_export_then_forget(api, gallery, home):
    person_id = made.enrolled(gallery, AWKWARD, 1)
    rig.walked(gallery, person_id)
    with ZipFile(io.BytesIO(api.get(f"/api/people/{person_id}/export").content)) as archive:
        assert json.loads(archive.read("person.json"))["person"]["name"] == AWKWARD

    assert api.delete(f"/api/people/{person_id}").json() == {"warning": None}
    assert api.get(f"/api/people/{person_id}").status_code == 404
    assert api.get("/api/history").json()["events"] == []
    assert api.get("/api/advice").json() == []
    assert AWKWARD.encode() not in made.bytes_under(home)


def test_someone_who_has_expired_is_erased_with_no_worker_running(api, gallery):
    made.enrolled(gallery, "one", 1)
    gallery.db.execute("UPDATE people SET expires_on = '2001-01-01'")
    assert api.get("/api/people").json() == []
    assert people.everyone(gallery) == []


def test_reading_goes_on_while_a_model_is_being_fitted(api, gallery):
    made.enrolled(gallery, "one", 1)
    asking = threading.Thread(target=api.get, args=("/api/advice",))
    with gallery.lock():
        asking.start()
        assert len(api.get("/api/people").json()) == 1
        assert api.get("/api/history").is_success
    asking.join()


def test_a_name_stays_text_in_the_csv(api, gallery):
    for who, name in enumerate((AWKWARD, "=1+1")):
        rig.walked(gallery, made.enrolled(gallery, name, who))
    rows = csv.DictReader(io.StringIO(api.get("/api/history.csv").content.decode("utf-8-sig")))
    assert [row["person"] for row in rows] == ["'=1+1", AWKWARD]
