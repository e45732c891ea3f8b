import json
from datetime import UTC, datetime
from pathlib import Path

import jsonschema
import pytest
from cloudevents.core.formats.json import JSONFormat
from hypothesis import given
from hypothesis import strategies as st

from gaitstream.cli.event_text import describe
from gaitstream.events import camera_event, erased_event, event_schema, parse_event
from gaitstream.gait.miss import EXPLANATIONS
from gaitstream.gait.sighting import Sighting
from gaitstream.gait.walk import Walk
from gaitstream.recognition.verdict import Candidate, Verdict
from gaitstream.workers.verdicts import walk_event
from tests.support.made import sighting as a_sighting
from tests.support.passages import from_recording, missed

SCHEMA = json.loads((Path(__file__).parents[1] / "docs/events.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
TEXT = st.text(min_size=1)


@st.composite
def walks(draw):
    now, score = datetime.now(UTC), draw(st.floats(-1e6, 1e6))
    path = draw(st.none() | TEXT)
    offset = None if path is None else 1.5
    sighting = Sighting(
        "t",
        0,
        True,
        Walk((), "left"),
        2,
        draw(TEXT),
        path,
        (0, 0, 9, 9),
        now,
        now,
        offset,
        offset,
        True,
    )
    who, reason = draw(st.sampled_from([("p1", None), (None, "no_match")]))
    verdict = Verdict(who, reason, (Candidate("p1", score),), score, 0.5, False, 3, (1, 5, 6))
    kind = draw(st.sampled_from(["identified", "ended"]))
    return walk_event(kind, sighting, verdict, {"p1": draw(TEXT)}, "m")


MISSES = st.builds(
    lambda camera, reason: missed(from_recording(a_sighting(camera=camera)), reason),
    TEXT,
    st.sampled_from(list(EXPLANATIONS)),
)
EVENTS = (
    walks()
    | MISSES
    | st.builds(camera_event, TEXT, st.just("down"), TEXT)
    | st.just(erased_event("p"))
)


@given(EVENTS)
def test_every_event_is_a_cloud_event_that_meets_the_schema_and_reads_back(event):
    text = event.model_dump_json()
    VALIDATOR.validate(json.loads(text))
    cloud = JSONFormat().read(None, text.encode())
    assert (cloud.get_id(), cloud.get_type(), cloud.get_time()) == (
        event.id,
        event.type,
        event.time,
    )
    assert cloud.get_data() == json.loads(text)["data"]
    assert parse_event(text) == event


@given(EVENTS)
def test_a_terminal_line_holds_no_control_characters(event):
    assert not set(describe(event)) & set("\n\r\x1b\x9b")


def test_the_published_schema_is_current_and_refuses_a_wrong_event():
    assert event_schema() == SCHEMA, "run: gaitstream events --schema > docs/events.schema.json"
    wrong = erased_event("p").model_dump(mode="json") | {"type": "gaitstream.walk.ended"}
    with pytest.raises(jsonschema.ValidationError):
        VALIDATOR.validate(wrong)


def test_the_page_lists_every_reason_for_a_miss():
    page = (Path(__file__).parents[1] / "docs/events.md").read_text()
    assert [reason for reason in EXPLANATIONS if f"`{reason}`" not in page] == []
