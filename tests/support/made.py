"""Generated walks, clips and events for the gallery's tests."""

import json
import os
import subprocess
from datetime import UTC, datetime, timedelta
from functools import cache
from uuid import uuid4

import cv2
import numpy as np

from gaitstream.enrolment.changes import Offer, Terms, enrol
from gaitstream.extraction.silhouettes import walks_from_masks
from gaitstream.gait.sighting import Sighting
from gaitstream.gallery import people
from gaitstream.recognition.verdict import Candidate, Verdict
from gaitstream.settings.load import load_settings
from gaitstream.synthetic.body import Person, silhouettes
from gaitstream.workers.verdicts import walk_event
from tests.support.command import gaitstream

AWKWARD = "<b>=O'Neil/#+"


def body(who):
    return Person.random(np.random.default_rng(who))


@cache
def masks(who, take):
    return silhouettes(body(who), seconds=2.4, phase=take * 0.137, view_deg=90 + take % 4)


@cache
def walk(who, take=0):
    return walks_from_masks(masks(who, take))[0]


def folder(path, who, take=0):
    """Write a walk as silhouette images."""
    path.mkdir(parents=True)
    for number, mask in enumerate(masks(who, take)):
        (path / f"{number}.png").write_bytes(cv2.imencode(".png", mask)[1].tobytes())
    return path


def enrolled(gallery, name, who, takes=2, settings=None, **terms):
    """Enrol a generated person, and return their id."""
    offers = [Offer(name, walk(who, take), "hall") for take in range(takes)]
    enrol(gallery, settings or load_settings(), offers, Terms(**terms))
    return people.find(gallery, name).id


def sighting(
    who=9,
    take=0,
    *,
    camera="hall",
    age=timedelta(0),
    input=None,
    alone=True,
    shown=None,
    snapshot=None,
):
    ended = datetime.now(UTC) - age
    return Sighting(
        track=uuid4().hex,
        sequence=1,
        last=True,
        walk=shown or walk(who, take),
        cycles=2,
        camera=camera,
        input=input,
        box_xyxy=(0, 0, 50, 120),
        started_at=ended - timedelta(seconds=3),
        ended_at=ended,
        start_s=None,
        end_s=None,
        alone=alone,
        snapshot=snapshot,
    )


def event(gallery, person_id=None, *, near=(), seen=None, kind="ended", **facts):
    """Return a verdict on a walk, with `near` as the runners-up."""
    ranked = tuple(Candidate(one, 0.5) for one in (person_id, *near) if one)
    reason, *scores = (None, 0.5, 0.4) if person_id else ("no_match", 3.0, 4.6)
    verdict = Verdict(person_id, reason, ranked, *scores, False, 1, (1,))
    return walk_event(kind, seen or sighting(**facts), verdict, people.names(gallery), "model")


def as_json(*command):
    return json.loads(gaitstream(*command, "--json").stdout)


def contents(gallery):
    """Return everything in the gallery, to compare with later."""
    return list(gallery.db.iterdump())


def bytes_under(path):
    """Read in another process, since closing a file would drop SQLite's locks in this one."""
    files = [file for file in path.rglob("*") if file.is_file()]
    return subprocess.run(["cat", os.devnull, *files], capture_output=True, check=True).stdout
