"""Past events over HTTP, with no Redis."""

import csv
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gaitstream.events import camera_event
from gaitstream.gallery import history
from tests.support import made
from tests.web import rig


@pytest.fixture
def events(gallery):
    """Six walks, an hour apart and newest first. The even ones are named."""
    person_id = made.enrolled(gallery, "one", 1)
    return [
        rig.walked(
            gallery,
            None if n % 2 else person_id,
            camera="hall" if n < 4 else "ward 2/#",
            age=timedelta(hours=n + 1),
            kept=n < 3,
            alone=n != 2,
        )
        for n in range(6)
    ]


def ids(answer):
    return [event["id"] for event in answer.json()["events"]]


def test_pages_hold_every_event_once_as_it_was_emitted(api, events):
    first = api.get("/api/history", params={"limit": 4}).json()
    second = api.get("/api/history", params={"limit": 4, "cursor": first["next"]}).json()
    assert first["events"] + second["events"] == [one.model_dump(mode="json") for one in events]
    assert second["next"] is None
    assert first["kept"] == {
        events[n].data.track: {"alone": n != 2, "snapshot": False} for n in range(3)
    }


def test_filters(api, gallery, events):
    down = camera_event("gate", "down", "no answer")
    history.record(gallery, [down])
    everything = [*events, down]
    table = [
        ({"person_id": events[0].data.person_id}, [0, 2, 4]),
        ({"known": False}, [1, 3, 5]),
        ({"camera": "ward 2/#", "known": True}, [4]),
        ({"type": "camera"}, [6]),
        ({"since": events[2].time.isoformat(), "until": events[0].time.isoformat()}, [1, 2]),
        ({"until": "2001-01-01"}, []),
    ]
    for filters, wanted in table:
        assert ids(api.get("/api/history", params=filters)) == [everything[n].id for n in wanted]
        assert len(api.get("/api/history.csv", params=filters).text.splitlines()) == 1 + len(wanted)
    assert api.get("/api/history/cameras").json() == ["gate", "hall", "ward 2/#"]

    as_typed = events[0].time.astimezone(timezone(timedelta(hours=2))).isoformat()
    assert ids(api.get(f"/api/history?type=walk&since={as_typed}")) == [events[0].id]


def test_the_csv_is_in_the_zone_that_is_asked_for(api, gallery):
    late = datetime.now(UTC).replace(hour=23, minute=30, second=0, microsecond=0) - timedelta(2)
    event = made.event(gallery).model_copy(update={"time": late})
    history.record(gallery, [event])

    def row(**query):
        return next(csv.DictReader(api.get("/api/history.csv", params=query).text[1:].splitlines()))

    day, there = late.date() + timedelta(1), row(zone="Asia/Tokyo")
    assert (there["time"], there["local_time"]) == (f"{day}T08:30:00+09:00", f"{day} 08:30:00")
    assert row()["time"] == f"{late.date()}T23:30:00Z"
    for zone in ("Mars", "../etc", "Europe", ""):
        assert "zone" in api.get("/api/history.csv", params={"zone": zone}).json()["detail"]


def test_a_bad_query_is_named(api):
    for query in ("limit=0", "limit=501", "cursor=abc", "since=monday", "type=x", "persn_id=p1"):
        answer = api.get(f"/api/history?{query}")
        assert answer.status_code == 422
        assert query.partition("=")[0] in answer.json()["detail"]


def test_no_query_is_a_server_error(api, events):
    names = st.sampled_from(["person_id", "camera", "known", "since", "until", "cursor", "limit"])
    values = st.text() | st.integers().map(str) | st.datetimes().map(datetime.isoformat)

    @given(st.dictionaries(names, values, max_size=2))
    @example({"since": "0001-01-01"})
    @example({"until": "9999-12-31T23:59:59"})
    @example({"since": "0001-01-01T00:00+14:00", "camera": "\0"})
    def ask(query):
        assert api.get("/api/history", params=query).status_code in (200, 422)

    ask()


def test_only_a_kept_lone_walk_can_be_enrolled(api, events):
    _, lone, crowded, old = (f"/api/history/{event.data.track}" for event in events[:4])
    who = {"name": "two", "consent": "Asked"}
    assert api.post(f"{crowded}/enroll", json=who).status_code == 409
    assert api.post(f"{old}/enroll", json=who).status_code == 404
    assert [api.get(f"{walk}/gei.png").status_code for walk in (lone, old)] == [200, 404]

    (added,) = api.post(f"{lone}/enroll", json=who).json()["added"]
    assert (added["person"]["name"], added["person"]["consent"]) == ("two", "Asked")
    taken = api.post(f"{lone}/enroll", json={"name": "three"})
    assert taken.status_code == 422
    assert "already enrolled as two" in taken.json()["detail"]
