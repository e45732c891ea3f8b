"""Misses and recordings in the history."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from gaitstream.enrolment.changes import enrol_recent
from gaitstream.errors import InputError
from gaitstream.gallery import erasure, files_read, history, revisions, silhouettes
from gaitstream.gallery.history import Filter
from tests.support import made
from tests.support.passages import from_recording, missed

YEAR = timedelta(days=365)


def tracks(gallery, **where):
    return {event["data"]["track"] for event in history.everything(gallery, Filter(**where))}


def keep(gallery, seen, person_id=None):
    silhouettes.keep_recent(gallery, seen, person_id)
    history.record(gallery, [made.event(gallery, person_id, seen=seen)])
    return seen.track


def test_a_miss_is_kept_once_filtered_and_expired(gallery, settings):
    named = keep(gallery, made.sighting(), made.enrolled(gallery, "Ada", 1))
    unknown, event = keep(gallery, made.sighting()), missed()
    history.record(gallery, [event, event, missed(made.sighting(age=YEAR))])
    history.expire(gallery, settings)
    miss = event.data.track
    assert len(history.page(gallery).events) == 3
    assert tracks(gallery, type="missed") == {miss}
    assert tracks(gallery, type="walk") == {named, unknown}
    assert tracks(gallery, type="passage", known=False) == {unknown, miss}
    assert tracks(gallery, known=True) == {named}


def test_a_recordings_age_counts_from_when_it_was_read(gallery, settings):
    read = {
        days: from_recording(made.sighting(age=YEAR), f"{days}", timedelta(days))
        for days in (0, 2, 31)
    }
    for seen in read.values():
        keep(gallery, seen)
        files_read.note(gallery, seen.recording.id, seen.recording, 1)
    history.expire(gallery, settings)
    assert tracks(gallery) == {read[0].track, read[2].track}
    assert list(history.kept_tracks(gallery, [seen.track for seen in read.values()])) == [
        read[0].track
    ]
    assert set(files_read.in_history(gallery)) == {"0", "2"}


def test_erasure_reaches_only_the_recordings_that_were_then_being_read(gallery):
    def passage(file):
        return from_recording(made.sighting(age=YEAR, input="Zelda/a.mp4"), file)

    person_id = made.enrolled(gallery, "Zelda", 1)
    history.record(gallery, [missed(passage("stored"))])
    under_way, also = passage("under way"), passage("also")
    erasure.erase(gallery, [person_id], "forgotten")
    keep(gallery, under_way)
    history.record(gallery, [missed(also)])
    assert "Zelda" not in str(made.contents(gallery))
    later = keep(gallery, replace(passage("later"), input="b.mp4"))
    assert list(history.kept_tracks(gallery, [under_way.track, later])) == [later]


def test_reading_again_replaces_all_but_what_a_person_said(gallery):
    def reading(hours_ago):
        boxes = [(0, 0, 50, 120), (200, 0, 250, 120)]
        pair = [
            replace(made.sighting(age=hours_ago * YEAR, camera=f"{hours_ago}"), box_xyxy=box)
            for box in boxes
        ]
        first = from_recording(pair[0], ago=timedelta(hours=hours_ago))
        second = replace(from_recording(pair[1]), recording=first.recording)
        return [keep(gallery, first), keep(gallery, second)]

    reading(4)
    second = reading(3)
    reading(5)
    assert tracks(gallery) == set(second)
    revisions.confirm(gallery, second[0], None)
    third = reading(2)
    assert tracks(gallery) == {second[0], third[1]}
    moved = history.page(gallery, Filter(camera="2", since=datetime.now(UTC) - 2.5 * YEAR)).events
    assert [event["data"]["camera"] for event in moved] == ["2", "2"]


def test_a_file_is_done_from_its_events_arrival_until_someone_is_enrolled(gallery):
    seen = from_recording(made.sighting())
    files_read.note(gallery, "key", seen.recording, 1)
    assert files_read.in_history(gallery) == {}
    keep(gallery, seen)
    assert files_read.in_history(gallery) == {"key": True}
    made.enrolled(gallery, "Ada", 1)
    assert files_read.in_history(gallery) == {}


def test_a_unique_start_of_a_track_is_enough_to_enrol(gallery, settings):
    keep(gallery, replace(made.sighting(1), track="abc123"))
    history.record(gallery, [made.event(gallery, seen=replace(made.sighting(2), track="abd456"))])
    history.record(gallery, [missed(replace(made.sighting(), track="ff0000"))])
    refusals = {
        "ab": "Several",
        "abd": "no longer kept",
        "ff": "no usable gait",
        "9": "No walk",
        "": "No walk",
    }
    for start, words in refusals.items():
        with pytest.raises(InputError, match=words):
            enrol_recent(gallery, settings, "Ada", [start])
    enrol_recent(gallery, settings, "Ada", ["abc"])
    assert gallery.value("SELECT track FROM walks") == "abc123"
