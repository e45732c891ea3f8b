"""A clock that is years ahead erases nothing."""

import time
from datetime import date, timedelta

import pytest

from gaitstream.gallery import clock, erasure, history, people, silhouettes
from gaitstream.gallery.store import DAY
from tests.support.command import gaitstream
from tests.support.made import enrolled, event, sighting


@pytest.fixture
def leapt(gallery, settings):
    """A gallery whose last use, with all that it holds, lies ten years back."""
    ann = enrolled(gallery, "Ann", 1)
    history.expire(gallery, settings)
    history.record(gallery, [event(gallery, ann, age=timedelta(days=3650))])
    gallery.db.execute("UPDATE people SET expires_on = ?", (str(date.today() - timedelta(3000)),))
    gallery.remember(clock=gallery.recall("clock") - 3650 * DAY)
    return gallery


def test_nothing_expires_until_the_user_confirms_the_clock(leapt):
    result = gaitstream("people", "list")
    assert ("Ann" in result.stdout, "--trust-clock" in result.stderr) == (True, True)
    gaitstream("people", "purge", status=2)
    assert len(history.page(leapt).events) == 1
    gaitstream("people", "purge", "--trust-clock")
    assert (people.names(leapt), history.page(leapt).events) == ({}, [])


def test_a_clock_that_runs_on_for_a_week_is_believed(leapt):
    assert erasure.erase_expired(leapt) is None
    leapt.remember(doubted_since=leapt.recall("doubted_since") - clock.DOUBT_DAYS * DAY)
    assert erasure.erase_expired(leapt) is not None


def test_silhouettes_are_kept_again_after_an_erasure_by_a_wrong_clock(gallery, monkeypatch):
    ann, ahead = enrolled(gallery, "Ann", 1), time.time_ns() + 3650 * DAY * 1000
    with monkeypatch.context() as wrong:
        wrong.setattr(time, "time_ns", lambda: ahead)
        erasure.erase(gallery, [ann], "forgotten")
    silhouettes.keep_recent(gallery, seen := sighting())
    assert history.kept_tracks(gallery, [seen.track])
