import json
import stat
import subprocess
import sys
from datetime import date, timedelta
from zipfile import ZipFile

import cv2
import numpy as np
import pytest

from gaitstream.gallery import history, people, silhouettes
from gaitstream.gallery.store import ConflictError, NotFoundError
from tests.support.command import gaitstream
from tests.support.made import AWKWARD, as_json, enrolled, event, sighting, walk


def test_an_empty_list_says_what_to_do():
    assert "gaitstream enroll" in gaitstream("people", "list").stdout
    assert as_json("people", "list") == []


@pytest.mark.parametrize("command", ["people list", "people show Ann", "history", "audit"])
def test_looking_loads_no_heavy_library(gallery, command):
    people.add(gallery, "p1", "Ann")
    traced = [sys.executable, "-X", "importtime", "-m", "gaitstream", *command.split()]
    lines = subprocess.run(traced, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "sqlite3" in loaded
    assert not loaded & {"numpy", "pydantic", "redis", "cv2", "av"}


def test_managing_a_person_and_the_log_of_it(gallery):
    person_id = enrolled(gallery, "Annabel", 1)
    day = date.today() + timedelta(days=30)
    gaitstream("people", "rename", "annabel", AWKWARD)
    gaitstream("people", "consent", AWKWARD, "Signed by Annabel")
    gaitstream("people", "expire", person_id, day)
    gaitstream("people", "remove-walk", 1)
    (listed,) = as_json("people", "list")
    facts = {"name": AWKWARD, "consent": "Signed by Annabel", "expires_on": str(day), "walks": 1}
    assert listed.items() >= facts.items()
    shown = gaitstream("people", "show", AWKWARD).stdout
    assert all(str(fact) in shown for fact in facts.values())
    log = as_json("audit")
    assert [one["action"] for one in log] == ["remove-walk", "expiry", "consent", "rename", "enrol"]
    assert {one["person_id"] for one in log} == {person_id}
    assert "Annabel" not in str(log)
    assert "Neil" not in str(log)


def test_a_name_belongs_to_one_person(gallery):
    people.add(gallery, "p1", "Annabel")
    people.add(gallery, "p2", "Bob")
    people.rename(gallery, "p2", "BOB")
    with pytest.raises(ConflictError):
        people.rename(gallery, "p2", "annabel ")
    with pytest.raises(NotFoundError, match="Did you mean Annabel"):
        people.find(gallery, "Anabel")
    with pytest.raises(NotFoundError):
        people.find(gallery, "Ren\udce9")
    assert people.names(gallery) == {"p1": "Annabel", "p2": "BOB"}


def test_an_export_holds_all_of_one_person_and_nothing_of_another(gallery, tmp_path):
    ann, bob = enrolled(gallery, AWKWARD, 1, consent="Form 7"), enrolled(gallery, "Robertson", 2)
    seen = sighting(1, 3)
    history.record(gallery, [event(gallery, ann, near=[bob], seen=seen), event(gallery, bob)])
    silhouettes.keep_recent(gallery, seen, ann)
    gaitstream("people", "export", AWKWARD, cwd=tmp_path)
    path = tmp_path / f"{ann}.zip"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    about = json.loads(files["person.json"])
    assert (about["version"], about["person"]["consent"], len(about["walks"])) == (1, "Form 7", 2)
    first = cv2.imdecode(np.frombuffer(files["walks/1/cycle-1/01.png"], np.uint8), 0)
    assert np.array_equal(first > 0, walk(1).cycles[0].silhouettes[0])
    assert about["recent_walks"][0]["track"] == json.loads(files["history.jsonl"])["data"]["track"]
    assert AWKWARD in files["history.csv"].decode()
    assert not any(word in b"".join(files.values()) for word in (b"Robertson", bob.encode()))
    assert "--force" in gaitstream("people", "export", ann, path, status=2).stderr


def test_forget_asks_first(gallery):
    enrolled(gallery, "Ann", 1)
    gaitstream("people", "forget", "Ann", input="n\n", status=1)
    assert "--yes" in gaitstream("people", "forget", "Ann", input="", status=2).stderr
    assert people.find(gallery, "Ann").walks == 2
    assert "Erased Ann" in gaitstream("people", "forget", "ann", input="y\n").stdout
    assert people.everyone(gallery) == []
