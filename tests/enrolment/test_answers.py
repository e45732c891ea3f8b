"""Saying who past walks were: the history, the gallery and subscribers all follow."""

import csv
import io
import json
from datetime import date, timedelta
from zipfile import ZipFile

import pytest

from gaitstream.enrolment import changes, erasure, rejudging
from gaitstream.enrolment.answers import answer
from gaitstream.gallery import (
    backup,
    history,
    people,
    review,
    second_looks,
    silhouettes,
    suggestions,
    walks,
)
from gaitstream.gallery.export import export_person
from gaitstream.gallery.spreadsheet import history_csv
from gaitstream.gallery.store import ConflictError, NotFoundError
from tests.support import day, made
from tests.support.command import gaitstream
from tests.support.traffic import events_in
from tests.web.rig import walked


@pytest.fixture
def ids(gallery):
    return made.enrolled(gallery, "Ada", 1), made.enrolled(gallery, "Bram", 2)


def data_of(gallery, track):
    return next(one["data"] for one in history.everything(gallery) if one["data"]["track"] == track)


def learnt(gallery):
    return {
        walk.track: person_id
        for person_id in people.names(gallery)
        for walk in walks.walks_of(gallery, person_id)
        if walk.track
    }


def asked(gallery):
    groups = review.review(gallery, walks_each=100).groups
    return {one.track: group.person_id for group in groups for one in group.walks}


def revised(bus):
    found = (event for event in events_in(bus) if event.type == "gaitstream.walk.revised")
    return [(event.data.track, event.data.person, event.data.by) for event in found]


def test_a_correction_holds_everywhere_and_the_next_replaces_it(gallery, with_redis, bus, ids):
    ada, bram = ids
    event = walked(gallery, bram)
    track, first = event.data.track, data_of(gallery, event.data.track)

    said = gaitstream("confirm", track[:8], "ada").stdout
    assert said == "Marked 1 walk as Ada.\nLearnt from 1 walk.\n"
    data = data_of(gallery, track)
    assert (data["person"], data["by"], data["original"]["person"]) == ("Ada", "person", "Bram")
    assert [history.last_seen(gallery, one) for one in ids] == [event.time, None]
    (row,) = csv.DictReader(io.StringIO("".join(history_csv(gallery, history.Filter(ada)))))
    assert (row["person"], row["by"], row["original_person"]) == ("Ada", "person", "Bram")
    assert learnt(gallery) == {track: ada}

    answer(gallery, with_redis, [track], "yes", ada)  # No change, so no event.
    answer(gallery, with_redis, [track], "yes", bram)
    assert learnt(gallery) == {track: bram}
    answer(gallery, with_redis, [track], "nobody")
    (unknown,) = history.page(gallery, history.Filter(known=False)).events
    assert (unknown["data"]["reason"], learnt(gallery)) == ("not_enrolled", {})
    answer(gallery, with_redis, [track], "undo")
    assert data_of(gallery, track) == first
    assert revised(bus) == [(track, name, "person") for name in ("Ada", "Bram", None, "Bram")]


def test_any_walk_can_be_corrected_but_only_a_kept_lone_one_teaches(gallery, settings, ids):
    tracks = [walked(gallery, **facts).data.track for facts in ({"alone": False}, {"kept": False})]
    outcome = answer(gallery, settings, tracks, "yes", "Ada")
    assert (outcome.learnt, len(outcome.notes), learnt(gallery)) == ([], 2, {})
    assert set(day.verdicts(gallery).values()) == {ids[0]}


def test_an_answer_about_something_that_is_gone_changes_nothing(gallery, settings, ids):
    track = walked(gallery).data.track
    before = made.contents(gallery)
    for tracks, who in [([track, "0123456789"], "Ada"), ([track], "Adda")]:
        with pytest.raises(NotFoundError):
            answer(gallery, settings, tracks, "yes", who)
    assert made.contents(gallery) == before
    assert "Give one of" in gaitstream("confirm", track, status=2).stderr


def test_a_revision_waits_for_redis(gallery, settings, ids, bus):
    track = walked(gallery).data.track
    answer(gallery, settings, [track], "yes", "Ada")
    for _ in range(2):
        erasure.housekeep(gallery, settings, bus)
    assert revised(bus) == [(track, "Ada", "person")]


def test_a_label_names_other_walks_until_it_is_undone_and_a_no_stands(
    gallery, settings, monkeypatch
):
    ada = day.enrol_all(gallery, settings, range(1, 4))[1]
    hers = list(day.unknown_walks(gallery, settings, [1], 8))
    strangers = list(day.unknown_walks(gallery, settings, [20, 21], 2))
    answer(gallery, settings, hers[:1], "no", ada)
    named = answer(gallery, settings, hers[1:4], "yes", ada).named
    assert set() < set(named) <= set(hers[4:])
    assert {data_of(gallery, track)["by"] for track in named} == {"evidence"}
    assert {day.verdicts(gallery)[track] for track in (hers[0], *strangers)} == {None}
    assert hers[0] not in asked(gallery)

    # With more walks than there is patience for, the service does the rest.
    monkeypatch.setattr(rejudging, "BATCH", 2)
    monkeypatch.setattr(rejudging, "PATIENCE_S", 0)
    answer(gallery, settings, hers[1:4], "undo")
    assert second_looks.count(gallery) == 10
    rejudging.rejudge(gallery, settings)
    assert set(day.verdicts(gallery).values()) == {None}


def test_a_review_asks_only_about_plausible_unanswered_walks(gallery, settings, ids):
    ada, bram = ids
    crowded, lone = (walked(gallery, near=[ada], alone=alone).data.track for alone in (False, True))
    faced = walked(gallery, near=[ada]).data.track
    unlike = made.sighting()
    event = made.event(gallery, near=[ada], seen=unlike)
    walked(gallery, near=[ada], kept=False)
    walked(gallery, ada)
    silhouettes.keep_recent(gallery, unlike)
    history.record(
        gallery, [event.model_copy(update={"data": event.data.model_copy(update={"score": -9})})]
    )
    suggestions.suggest(gallery, faced, bram, "Frigate")
    assert list(asked(gallery).items()) == [(lone, ada), (crowded, ada), (faced, bram)]
    assert "Was this Ada? 2 of 2 walks" in gaitstream("review").stdout

    answer(gallery, settings, [faced], "no", bram)
    suggestions.suggest(gallery, faced, bram, "Frigate")
    assert asked(gallery).get(faced) != bram


def test_export_and_erasure_follow_corrections(gallery, with_redis, bus, ids, home):
    ada, bram = ids
    hers, his = walked(gallery, bram, alone=False), walked(gallery, ada, who=8)
    answer(gallery, with_redis, [hers.data.track], "yes", ada)
    answer(gallery, with_redis, [his.data.track], "yes", bram)
    answer(gallery, with_redis, [his.data.track], "no", ada)
    export_person(gallery, ada, archive := io.BytesIO())
    with ZipFile(archive) as export:
        texts = b"".join(map(export.read, ("person.json", "history.csv", "history.jsonl")))
        assert json.loads(export.read("person.json"))["recent_walks"][0]["track"] == hers.data.track
    assert b"Bram" not in texts
    assert bram.encode() not in texts

    erasure.forget(gallery, with_redis, ada)
    assert day.verdicts(gallery) == {his.data.track: bram}
    assert data_of(gallery, his.data.track)["original"]["person_id"] is None
    assert revised(bus) == [(his.data.track, "Bram", "person")]
    assert not suggestions.refusals(gallery)
    assert b"Ada" not in made.bytes_under(home)


def test_a_moved_walk_takes_its_row_along(gallery, settings, ids):
    track = walked(gallery).data.track
    changes.enrol_recent(gallery, settings, "Ada", [track[:6]])
    assert day.verdicts(gallery) == {track: ids[0]}
    gaitstream("people", "move-walk", walks.from_track(gallery, track), "bram")
    assert day.verdicts(gallery) == learnt(gallery) == {track: ids[1]}


def test_a_merge_keeps_all_and_an_erasure_then_reaches_both(gallery, settings, tmp_path, home):
    soon = date.today() + timedelta(days=9)
    old = made.enrolled(gallery, "Annabel", 1, consent="Form 1", expires_on=soon)
    new = made.enrolled(gallery, "Anna B", 2, consent="Form 2")
    walked(gallery, old, near=[new])
    other = walked(gallery, near=[old, new], input="annabel-2.mp4").data.track
    in_flight = made.event(gallery, old)
    (before := tmp_path / "backup").touch()
    backup.write_backup(gallery, before)
    with pytest.raises(ConflictError):
        changes.merge(gallery, settings, old, old)

    assert str(soon) in gaitstream("people", "merge", "annabel", "anna b", input="y\n").stderr
    history.record(gallery, [in_flight])
    (person,) = people.everyone(gallery)
    assert (person.id, person.walks, person.consent, person.expires_on) == (
        new,
        4,
        "Form 2; Form 1",
        soon,
    )
    assert len(history.page(gallery, history.Filter(new)).events) == 2
    assert [one["person"] for one in data_of(gallery, other)["candidates"]] == ["Anna B"]

    erasure.forget(gallery, settings, new)
    assert b"annabel" not in made.bytes_under(home).lower()
    with backup.opened_backup(gallery, before) as opened:
        assert backup.plan_restore(gallery, opened).restored == []
