"""A recorder's folder and a missed passer-by, from the commands to the history and the sinks."""

import csv
import json
import os
import re
import shutil
import signal
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from gaitstream.enrolment.changes import Offer, enrol
from gaitstream.gait.miss import EXPLANATIONS
from gaitstream.gallery import history
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from tests.support.command import ended, gaitstream, running
from tests.support.sinks import SECRET
from tests.video.clips import KNOWN, SIZE, extracted, finals, pictures, write

IN_UTC = {"TZ": "UTC"}


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    film(
        folder / "cut-off.mp4", Scene((Passage(KNOWN, start_s=0.6, height=0.9, floor=1.15),), SIZE)
    )
    return folder, [one.walk for one in finals(extracted(write(folder / "walk.mp4")).sightings)]


@pytest.fixture
def put(clips, tmp_path, monkeypatch, gallery, settings):
    """Enrol Ada, and return what copies a clip to a name."""
    folder, walks = clips
    monkeypatch.chdir(tmp_path)
    enrol(gallery, settings, [Offer("Ada", walk) for walk in walks])

    def copy(name, clip="walk"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / f"{clip}.mp4", name)
        return name

    return copy


def rows(*filters):
    sheet = gaitstream("history", "--csv", *filters, env=IN_UTC).stdout
    return list(csv.DictReader(sheet.lstrip("\ufeff").splitlines()))


def test_old_recordings_are_history_once_and_only_news_is_announced(
    put, gallery, mosquitto, receiver, tmp_path
):
    put("nvr/front_20241201_081500.mp4")
    put("nvr/deep/front_20241202_231500.mp4", "cut-off")
    hook = {"url": receiver.url, "secret": SECRET, "recordings": True}
    config = {"mqtt": {"host": "127.0.0.1", "port": mosquitto.port}, "webhooks": {"log": hook}}
    (tmp_path / "site.yaml").write_text(json.dumps(config))
    with mosquitto.listening() as heard:
        first = gaitstream(
            "run", "nvr", put("new.mp4", "cut-off"), "--config", "site.yaml", env=IN_UTC
        )
    assert "starts at 2024-12-01 08:15:00 UTC, by the name" in first.stderr
    assert "stay for 30 days from now" in first.stderr
    assert first.stdout.lower().count(EXPLANATIONS["feet_cut_off"].lower()) == 2
    assert "in view," not in first.stdout
    [news] = [json.loads(text) for topic, text in heard if topic == "gaitstream/events"]
    assert not re.search("2024-12|homeassistant/[^']*file", str(heard))
    assert (news["type"], news["data"]["input"]) == ("gaitstream.walk.missed", "new.mp4")
    assert datetime.fromisoformat(news["time"]) < datetime.now(UTC)
    assert len(receiver.events) == 3

    [walk] = rows("--person", "Ada", "--since", "2024-12-01", "--until", "2024-12-31")
    filmed = datetime(2024, 12, 1, 8, 15, tzinfo=UTC) + timedelta(seconds=float(walk["end_s"]))
    assert datetime.fromisoformat(walk["time"]) == filmed
    assert walk["input"] == "nvr/front_20241201_081500.mp4"
    assert history.kept_tracks(gallery, [walk["track"]])

    put("nvr/front_20241203_081500.mp4")
    second = gaitstream("run", "nvr", "new.mp4", "--json")
    assert "Skipping 2 files" in second.stderr
    assert [one["input"] for one in ended(second.stdout)] == ["nvr/front_20241203_081500.mp4"]
    gaitstream("run", "nvr", "--again", "--camera", "porch")
    assert [row["camera"] for row in rows()] == ["file", "porch", "porch", "porch"]


def test_an_interrupted_run_goes_on_where_it_stopped(put, gallery):
    names = [put(f"2024-12-01/08/front/{minute:02}.00.mp4") for minute in range(8)]
    with running("run", *names, "--json", stdout=subprocess.PIPE, text=True) as process:
        for _ in range(3):
            process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.stdout.read()
    rest = gaitstream("run", *names, "--json")
    assert len(ended(rest.stdout)) < len(names)
    assert sorted(event["data"]["input"] for event in history.everything(gallery)) == names


def test_identify_joins_a_folder_and_takes_a_start(put):
    os.mkdir("cut")  # noqa: PTH102
    for name, part in (("9.mp4", pictures()[:70]), (os.fsdecode(b"10\xff.mp4"), pictures()[70:])):
        os.rename(write("part.mp4", part), f"cut/{name}")  # noqa: PTH104
    options = "--start", "2024-12-01 09:15+01:00", "--camera", "porch", "--json"
    [walk] = ended(gaitstream("identify", "cut", "--join", *options).stdout)
    assert (walk["person"], walk["camera"], walk["input"]) == ("Ada", "porch", "cut/9.mp4")
    assert walk["started_at"].startswith("2024-12-01T08:15:0")
    assert "cut/10\ufffd.mp4" in gaitstream("identify", "cut").stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("a.mp4", "--start", "noon"), "is not a time"),
        (("a.mp4", "--start", "2999-01-01"), "is in the future"),
        (("rtsp://127.0.0.1:9/", "--camera", "door"), "are for files"),
    ],
)
def test_a_wrong_option_is_named(arguments, words):
    assert words in gaitstream("run", *arguments, status=2).stderr


def test_identify_and_enroll_give_a_miss_the_same_cause(put):
    clip = put("cut-off.mp4", "cut-off")
    found = gaitstream("identify", clip, "--json")
    event = json.loads(found.stdout)
    assert (event["type"], event["data"]["person"]) == ("gaitstream.walk.missed", None)
    cause = event["data"]["message"][1:]
    assert cause in found.stderr
    assert cause in gaitstream("enroll", "Ben", clip, status=1).stderr
