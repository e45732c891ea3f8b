import csv
import io
import json
from datetime import UTC, datetime, timedelta
from itertools import product

import pytest

from gaitstream.errors import InputError
from gaitstream.events import camera_event, erased_event, parse_event
from gaitstream.gallery import audit, history, people, silhouettes
from gaitstream.gallery.history import Filter
from gaitstream.gallery.store import NotFoundError
from gaitstream.settings.load import load_settings
from tests.support.command import gaitstream
from tests.support.made import AWKWARD, event, sighting


@pytest.fixture(autouse=True)
def two_people(gallery):
    people.add(gallery, "ann", AWKWARD)
    people.add(gallery, "bob", "=cmd|Zoë")


def test_an_event_comes_back_as_it_went_in_and_only_once(gallery):
    walk, camera = event(gallery, "ann", near=["bob"]), camera_event("hall", "down", "stalled")
    passing = [event(gallery, "ann", kind="identified"), erased_event("x")]
    history.record(gallery, [walk, camera, walk, *passing])
    stored = history.page(gallery).events
    assert [parse_event(json.dumps(one)) for one in stored] == [camera, walk]


def test_the_history_follows_a_rename(gallery):
    history.record(gallery, [event(gallery, "ann", near=["bob"])])
    people.rename(gallery, "ann", "Ann")
    (data,) = (one["data"] for one in history.everything(gallery))
    assert [data["person"], *(c["person"] for c in data["candidates"])] == [
        "Ann",
        "Ann",
        "=cmd|Zoë",
    ]


def test_paging_with_any_filters_gives_each_match_once_in_order(gallery):
    moments = [sighting(camera=c, age=timedelta(hours=h)) for h in range(4) for c in ("a", "b")]
    events = [
        event(gallery, who, seen=seen).model_copy(update={"id": f"{seen.track}-{who}"})
        for seen in moments
        for who in ("ann", "bob", None)  # At one instant, so that pages end among equal times.
    ] + [camera_event("a", "up"), camera_event("b", "down")]
    history.record(gallery, events)
    newest_first = sorted(events, key=lambda one: one.time)[::-1]
    times = [(None, None), (moments[4].ended_at, moments[0].ended_at)]
    options = ([None, "ann"], [None, "b"], [None, True, False], [None, "walk", "camera"], times)
    for person, camera, known, kind, (since, until) in product(*options):
        wanted = [
            one.id
            for one in newest_first
            for is_walk in [hasattr(one.data, "track")]
            if person in (None, getattr(one.data, "person_id", None))
            and camera in (None, one.data.camera)
            and (known is None or (is_walk and bool(one.data.person) == known))
            and kind in (None, "walk" if is_walk else "camera")
            and (since is None or since <= one.time < until)
        ]
        where, found, cursor = Filter(person, camera, known, kind, since, until), [], None
        while True:
            page, cursor = history.page(gallery, where, cursor, limit=2)
            found += [one["id"] for one in page]
            if cursor is None:
                break
        assert found == wanted, where
    assert history.cameras(gallery) == ["a", "b"]


def test_the_work_for_a_page_does_not_grow_with_the_history(gallery):
    def steps(where):
        counted = []
        gallery.db.set_progress_handler(lambda: counted.append(1), 1)
        history.page(gallery, where, limit=3)
        gallery.db.set_progress_handler(None, 0)
        return len(counted)

    def fill(count):
        # Ann is common and so is camera b, but never together: the case that one index fails.
        for who, camera in (("ann", "a"), ("bob", "b"), (None, "c")):
            history.record(gallery, [event(gallery, who, camera=camera) for _ in range(count)])
        history.record(gallery, [camera_event("d", "up") for _ in range(count)])

    options = ([None, "ann"], [None, "b", "c"], [None, True, False], [None, "walk", "camera"])
    ends = (None, datetime.now(UTC))
    filters = [Filter(*some, until=end) for some in product(*options) for end in ends]
    fill(5)
    few = list(map(steps, filters))
    fill(200)
    assert all(steps(where) <= 1.5 * small for where, small in zip(filters, few, strict=True))


@pytest.mark.parametrize("cursor", ["", "x", "1_", "9" * 30 + "_1"])
def test_a_bad_cursor_is_refused(gallery, cursor):
    with pytest.raises(InputError, match="cursor"):
        history.page(gallery, cursor=cursor)


def test_events_last_30_days_and_silhouettes_24_hours(gallery, settings):
    seen = [sighting(age=timedelta(hours=hours)) for hours in (23, 25, 29 * 24, 31 * 24)]
    history.record(gallery, [event(gallery, seen=one) for one in seen])
    for one in seen:
        silhouettes.keep_recent(gallery, one)
    history.expire(gallery, settings)
    tracks = [one.track for one in seen]
    assert [one["data"]["track"] for one in history.everything(gallery)] == tracks[:3]
    assert list(history.kept_tracks(gallery, tracks)) == tracks[:1]
    assert (silhouettes.load_recent(gallery, tracks[0]).walk.gei == seen[0].walk.gei).all()
    with pytest.raises(NotFoundError):
        silhouettes.load_recent(gallery, tracks[1])


def test_a_command_without_the_config_expires_by_the_services_settings(gallery):
    history.expire(gallery, load_settings(flags={"history.days": 365}))
    history.record(gallery, [event(gallery, age=timedelta(days=days)) for days in (100, 400)])
    assert len(gaitstream("history", "--json").stdout.splitlines()) == 1


def test_csv_keeps_names_as_text_and_is_audited(gallery):
    walks = [event(gallery, "ann"), event(gallery, "bob", input='@a,"b"\n.mp4')]
    history.record(gallery, walks)
    text = gaitstream("history", "--csv").stdout
    assert text.startswith("\ufefftime,")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["person"] for row in rows] == ["'=cmd|Zoë", AWKWARD]
    assert rows[0]["input"] == '\'@a,"b"\n.mp4'
    assert audit.entries(gallery)[0].action == "export-history"


def test_the_table_takes_filters_as_people_type_them(gallery):
    old = event(gallery, "ann", age=timedelta(days=3))
    history.record(gallery, [old, event(gallery, "bob"), event(gallery), camera_event("a", "up")])
    recent = gaitstream("history", "--since", "2h").stdout
    assert all(word in recent for word in ("Zoë", "unknown (no match)", "camera up"))
    assert AWKWARD not in recent
    day = f"{old.time.astimezone():%Y-%m-%d}"
    then = gaitstream("history", "--since", day, "--until", day, "--person", AWKWARD.lower())
    assert old.data.track in then.stdout
    assert "is not a time" in gaitstream("history", "--since", "3/4/2030", status=2).stderr
