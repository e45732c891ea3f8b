"""The Python API, and every example on its page."""

import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import av
import numpy as np
import pytest

import gaitstream
from gaitstream import Feed, GaitstreamError, Identifier, Settings, walks_from_masks
from gaitstream.enrolment.changes import Offer, enrol
from gaitstream.gallery import erasure
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from tests.support import made
from tests.video.clips import KNOWN, PEOPLE, SIZE, pictures, write

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text().partition("\n## Follow a")[0]
THEN = datetime(2024, 12, 1, 8, 15, tzinfo=UTC)


@pytest.fixture(scope="module")
def monday(tmp_path_factory):
    return write(tmp_path_factory.mktemp("clips") / "monday.mp4")


@pytest.fixture(scope="module")
def identifier():
    return Identifier.from_walks({str(n): [made.walk(n, 0), made.walk(n, 1)] for n in range(3)})


def fed(add, feed, items, fps=25):
    events = [event for n, item in enumerate(items) for event in add(feed, item, n / fps)]
    return events + feed.finish()


def test_the_examples_print_what_they_say(tmp_path, monkeypatch, capsys, gallery, settings, monday):
    monkeypatch.chdir(tmp_path)
    offers = []
    for name, person in zip(("Ada", "Ben", "Cy"), PEOPLE.values(), strict=True):
        for n in range(2):
            passage = Passage(person, start_s=0.2, rightwards=n % 2 == 1, height=0.52 + 0.05 * n)
            clip = film(Path(f"{name}-{n}.mp4"), Scene((passage,), SIZE, seed=2 + n))
            offers += [Offer(name, walk) for walk in gaitstream.walks_from_file(clip)]
    enrol(gallery, settings, offers)
    Path("monday.mp4").symlink_to(monday)
    write(Path("empty.mp4"), pictures()[:1] * 20)
    first, second = gaitstream.walks_from_file(monday)[0].cycles[:2]
    np.save("monday-masks.npy", 0.05 + 0.9 * np.vstack([first.silhouettes, second.silhouettes]))

    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(example, names)
        said = re.findall(r"print\(.*\)  # (.*)", example)
        printed = capsys.readouterr().out.splitlines()
        assert len(printed) == len(said) > 0, example
        for line, comment in zip(printed, said, strict=True):
            assert re.fullmatch(re.escape(comment).replace(r"\ \.\.\.", ".*"), line), example
    assert all(
        name in PAGE for name in set(gaitstream.__all__) - {"MissedEvent", "WalkEvent", "Walks"}
    )


def test_the_import_is_light_and_every_name_is_there():
    code = "import sys, gaitstream; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pydantic", "cv2", "av", "redis"} & set(loaded)
    assert [getattr(gaitstream, name).__name__ for name in gaitstream.__all__] == gaitstream.__all__


def test_frames_give_the_events_that_their_file_gives(identifier, tmp_path):
    # With frequent keyframes a file learns its empty scene from those alone. A feed has none to go
    # by, so about 1% of the outlines' pixels then differ, and the score by several times that.
    clip = write(tmp_path / "one-keyframe.mp4", keyframe_every=250)
    with av.open(clip) as container:
        feed = Feed(identifier, start=THEN)
        [*_, mine] = fed(Feed.add_frame, feed, container.decode(video=0))
    [*_, theirs] = identifier.identify(clip)
    same = {"person", "reason", "cycles", "direction"}
    assert mine.data.model_dump(include=same) == theirs.data.model_dump(include=same)
    for fact in ("start_s", "end_s"):
        assert getattr(mine.data, fact) == pytest.approx(getattr(theirs.data, fact), abs=0.1)
    assert mine.data.score == pytest.approx(theirs.data.score, rel=0.02)
    assert mine.time == THEN + timedelta(seconds=mine.data.end_s)
    assert feed.why_nothing is None


@pytest.mark.parametrize("channels", [1, slice(None), [0, 1, 2, 0]])
def test_a_buffer_may_be_reused_and_times_may_be_dates(identifier, channels):
    feed, buffer, events = Feed(identifier), pictures()[0][1:, 1:, channels].copy(), []
    for n, picture in enumerate(pictures()):
        buffer[:] = picture[1:, 1:, channels]
        events += feed.add_frame(buffer, THEN + timedelta(seconds=n / 25))
    [*_, walk] = events + feed.finish()
    assert walk.type == "gaitstream.walk.ended"
    assert (walk.time - THEN).total_seconds() == pytest.approx(walk.data.end_s, abs=0.01)


def test_a_glimpse_is_missed_and_the_feed_says_why(identifier, tmp_path):
    feed = Feed(identifier)
    glimpse = Scene((Passage(KNOWN, start_s=3),), SIZE, seconds=4.6)
    with av.open(film(tmp_path / "a.mp4", glimpse)) as container:
        [event] = fed(Feed.add_frame, feed, container.decode(video=0))
    assert (event.type, event.data.person) == ("gaitstream.walk.missed", None)
    assert feed.why_nothing in event.data.message.lower()


def test_a_configured_cameras_zone_counts():
    cameras = {"porch": {"source": "unused", "zone": [0, 0, 1, 0.1]}}
    feed = Feed(Identifier.from_walks({}, Settings(cameras=cameras)), "porch")
    assert fed(Feed.add_frame, feed, pictures()) == []


def test_times_in_milliseconds_are_named_as_the_cause():
    walks = gaitstream.walks_from_frames(
        (picture, 40 * n) for n, picture in enumerate(pictures()[:30])
    )
    assert "give their times in seconds" in walks.why_nothing


@pytest.mark.parametrize(
    "form",
    [
        lambda on: on,
        lambda on: on * np.int64(7),
        lambda on: np.where(on, 0.93, 0.02).astype(np.float32),
        lambda on: np.where(on, 240, 9).astype(np.uint8),
        lambda on: np.where(on, 4.0, -6.0),
        lambda on: np.where(on, 0.9, np.nan),
        lambda on: np.dstack([on * np.uint8(255)] * 3),
        lambda on: np.dstack([on * 0, on * 0, on * 128]),
        lambda on: np.dstack([np.full(on.shape, 90)] * 3 + [on * 255]),
        lambda on: np.where(on, 0.9, 0.1)[None],
        lambda on: np.stack([np.where(on, 0.1, 0.9), np.where(on, 0.9, 0.1)]),
    ],
)
def test_every_kind_of_mask_gives_the_same_walk(form):
    [walk] = walks_from_masks(form(mask > 0) for mask in made.masks(0, 0))
    assert np.array_equal(walk.gei, made.walk(0, 0).gei)


def test_a_feed_follows_enrolment_and_erasure(gallery):
    identifier = Identifier.from_gallery()

    def verdict():
        return fed(Feed.add_mask, Feed(identifier), made.masks(1, 5))[-1].data

    assert verdict().reason == "nobody_enrolled"
    ids = [
        made.enrolled(gallery, name, who, takes=4) for who, name in enumerate(("Ben", "Ada", "Cy"))
    ]
    assert verdict().person == "Ada"
    erasure.erase(gallery, [ids[1]], "forgotten")
    assert "Ada" not in verdict().model_dump_json()


GREY = np.zeros((64, 64), np.uint8)


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda feed: feed.add_frame(None, 0), "array of uint8"),
        (lambda feed: feed.add_frame(GREY / 255, 0), "float64"),
        (lambda feed: feed.add_frame(np.stack([GREY] * 3), 0), r"\(3, 64, 64\)"),
        (lambda feed: feed.add_frame(GREY, float("nan")), "number of seconds"),
        (lambda feed: feed.add_frame(GREY, 1.8e12), "number of seconds"),
        (lambda feed: feed.add_mask("a.png", 0), "array of numbers"),
        (lambda feed: feed.add_mask(GREY, 0) + feed.add_frame(GREY, 1), "has had masks"),
        (lambda feed: feed.finish() + feed.add_mask(GREY, 0), "is finished"),
        (lambda _: walks_from_masks([GREY], fps=0), "fps should be"),
        (lambda _: walks_from_masks(GREY), "array of numbers"),
        (lambda _: Identifier.from_walks({"Ada": walks_from_masks([GREY])}), "no walk of Ada: "),
        (lambda _: Identifier.from_walks({"Ada": [[made.walk(0)]]}), "one flat list"),
        (lambda _: list(Identifier.from_walks({}).identify("no.mp4")), "Cannot read no.mp4"),
    ],
)
def test_bad_input_is_named(identifier, misuse, words):
    with pytest.raises(GaitstreamError, match=words):
        misuse(Feed(identifier))
