"""Names in Frigate, against a stand-in."""

import io
import json
import time
import zipfile
from contextlib import closing

import pytest

from gaitstream.bus.outbox import emit
from gaitstream.enrolment.answers import answer
from gaitstream.enrolment.erasure import finish, forget
from gaitstream.gallery import backup, history, merging, people, silhouettes, suggestions
from gaitstream.gallery import frigate as records
from gaitstream.gallery.export import export_person
from gaitstream.gallery.store import Gallery
from gaitstream.settings.root import Settings
from gaitstream.sinks import frigate as frigate_sink
from gaitstream.sinks import frigate_labels
from gaitstream.sinks.configured import sink_named
from gaitstream.sinks.sink import SinkError
from tests.support import traffic
from tests.support.frigate import crossing, seen_too
from tests.support.needs import wait_for


@pytest.fixture(autouse=True)
def _people(gallery, monkeypatch):
    monkeypatch.setattr(frigate_sink, "POLL_S", 0)
    monkeypatch.setattr(frigate_sink, "REVIEW_S", 0)
    people.add(gallery, "p1", "Ada Lee")
    people.add(gallery, "p2", "Bo")


@pytest.fixture
def turn(frigate, gallery):
    """Put walks in the history, then start the sink for one turn, as after a restart."""

    def run(*events, **more):
        history.record(gallery, events)
        settings = Settings(frigate=frigate.settings | more)
        with closing(sink_named(settings, "frigate", statuses=dict)) as sink:
            sink.ready()

    return run


def test_a_name_is_written_once_and_only_after_the_end(frigate, gallery, turn):
    person = seen_too(frigate, event := crossing(), ended=False)
    turn(event)
    assert frigate.writes == []
    person["end_time"] = time.time()
    turn()
    turn()
    assert frigate.writes == [(person["id"], "Ada Lee", True)]
    media = f"https://nvr/api/events/{person['id']}"
    assert records.links(gallery, "https://nvr", [event.data.track, "other"]) == {
        event.data.track: (f"{media}/clip.mp4", f"{media}/snapshot.jpg")
    }
    export_person(gallery, "p1", file := io.BytesIO())
    assert json.loads(zipfile.ZipFile(file).read("person.json"))["frigate_labels"] == [person["id"]]


def test_a_faces_label_stays_and_offers_the_walk_for_review(frigate, gallery, turn):
    named, unknown = crossing(), crossing(None, age_s=100, track="t")
    seen_too(frigate, named, sub_label="Bo")
    seen_too(frigate, unknown, sub_label="ada_lee")
    silhouettes.keep_recent(gallery, traffic.sighting_of("t"), None)
    turn(named, unknown)
    assert frigate.writes == []
    assert suggestions.most_instructive(gallery, "p1", 5) == [("t", "p1", "frigate")]


def test_doubt_writes_nothing(frigate, turn):
    seen_too(frigate, together := crossing(age_s=700))
    seen_too(frigate, together, aside=-0.1)
    seen_too(frigate, disputed := crossing(age_s=300))
    seen_too(frigate, early := crossing(age_s=30))
    seen_too(frigate, early, aside=-0.5, ended=False)
    turn(together, disputed, crossing("Bo", person_id="p2", age_s=300), early, crossing(age_s=200))
    assert frigate.writes == []


def test_a_person_behind_many_pages_is_found(frigate, turn):
    event = crossing()
    start = event.data.started_at.timestamp()
    person = seen_too(frigate, event, start_time=start - 3000)
    for number in range(250):
        frigate.follow(start - 2000 + number // 2, 1, (0, 0), (0.1, 0))
    turn(event)
    assert person["sub_label"] == "Ada Lee"


def test_renames_merges_and_expiry_follow_but_leave_a_persons_label(frigate, gallery, turn):
    events = [crossing(age_s=age_s) for age_s in (30, 100, 200)]
    ours, corrected, deleted = (seen_too(frigate, event) for event in events)
    turn(*events)
    corrected["sub_label"] = "Postman"
    del frigate.objects[deleted["id"]]
    people.rename(gallery, "p1", "Lee, " + "a" * 150)
    turn()
    assert (ours["sub_label"], corrected["sub_label"]) == ("Lee " + "a" * 96, "Postman")
    merging.merge(gallery, "p1", "p2")
    turn()
    assert ours["sub_label"] == "Bo"
    history.expire(gallery, Settings(history={"days": 1e-6}))
    turn()
    assert (ours["sub_label"], corrected["sub_label"]) == (None, "Postman")
    assert gallery.value("SELECT count(*) FROM frigate_labels") == 0


def test_labels_are_still_known_as_ours_after_a_restore_on_a_new_disk(
    frigate, gallery, turn, tmp_path, monkeypatch
):
    person = seen_too(frigate, event := crossing())
    turn(event)
    backup.write_backup(gallery, tmp_path / "saved")
    monkeypatch.setenv("GAITSTREAM_HOME", str(tmp_path / "new"))
    with Gallery.open() as new:
        with backup.opened_backup(new, tmp_path / "saved") as copy:
            backup.restore(new, copy, backup.plan_restore(new, copy))
        turn()
        assert person["sub_label"] == "Ada Lee"
        assert forget(new, Settings(frigate=frigate.settings), "p1") is None
    assert person["sub_label"] is None


def test_a_label_that_is_refused_or_lost_is_reported_and_tried_again(frigate, turn, monkeypatch):
    person = seen_too(frigate, event := crossing())
    with pytest.raises(SinkError, match="admin role"):
        turn(event, username="viewer")
    frigate.drops_writes = True
    with monkeypatch.context() as patch:
        patch.setattr(frigate_labels, "CONFIRM_PAUSES_S", (0,))
        with pytest.raises(SinkError, match="did not set it"):
            turn()
    frigate.drops_writes = False
    turn()
    assert person["sub_label"] == "Ada Lee"


def test_a_viewer_gets_links_and_writes_nothing(frigate, gallery, turn):
    seen_too(frigate, event := crossing(), has_clip=False)
    turn(event, username="viewer", labels=False)
    [links] = records.links(gallery, "", [event.data.track]).values()
    assert (links.clip, bool(links.snapshot), frigate.writes) == (None, True, [])


def test_the_service_through_a_restart_a_revision_and_an_erasure(
    frigate, gallery, delivering, bus, redis_url
):
    site = {"frigate": frigate.settings, "redis": {"url": redis_url}}
    first, second = crossing(track="first"), crossing(age_s=100)
    one, two = seen_too(frigate, first), seen_too(frigate, second)
    face = seen_too(frigate, crossing(age_s=200), sub_label="Ada Lee")
    with delivering(**site):
        emit(bus, first)
        wait_for(lambda: one["sub_label"] == "Ada Lee")
        frigate.down = True
        frigate.tokens.clear()
        emit(bus, second)
        wait_for(lambda: len(history.page(gallery).events) == 2)
        frigate.down = False
        wait_for(lambda: two["sub_label"] == "Ada Lee")
        answer(gallery, Settings(**site), ["first"], "nobody")
        wait_for(lambda: one["sub_label"] is None)
        answer(gallery, Settings(**site), ["first"], "yes", "Bo")
        wait_for(lambda: one["sub_label"] == "Bo")
    frigate.down = True
    assert "Frigate has not been told" in forget(gallery, Settings(**site), "p1")
    frigate.down = False
    assert finish(gallery, Settings(**site)) is None
    assert [each["sub_label"] for each in (one, two, face)] == ["Bo", None, "Ada Lee"]
