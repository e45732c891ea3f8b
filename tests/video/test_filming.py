"""When a file was filmed, and what a recorder's folder holds."""

import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from gaitstream.settings.root import Settings
from gaitstream.video.filming import filming_of
from gaitstream.video.source import source_from, sources_from
from gaitstream.workers.recordings import Recordings, parts_of
from tests.video.clips import pictures, write

THEN = datetime(2024, 12, 1, 8, 15, tzinfo=UTC)
LENGTH = timedelta(seconds=1)
TAG = {"creation_time": "2024-12-01T08:15:00Z"}


def clip(path, tags=()):
    def tag(container, _):
        container.metadata.update(tags)

    muxer = {"movflags": "use_metadata_tags"} if path.suffix == ".mp4" else None
    return write(path, pictures()[:25], prepare=tag, muxer=muxer)


def dated(path, fps=None):
    return filming_of(source_from(str(path), Settings()), fps, datetime.now(UTC))


@pytest.mark.parametrize(
    ("name", "tags", "time_from", "start"),
    [
        ("20241201T091500Z.mp4", TAG, "name", THEN + timedelta(hours=1)),
        ("a.mp4", TAG, "metadata", THEN),
        ("a.mkv", TAG, "metadata", THEN),
        ("a.mp4", TAG | {"com.android.version": "14"}, "metadata", THEN - LENGTH),
        (
            "a.mp4",
            TAG | {"com.apple.quicktime.creationdate": "2024-12-01T07:15:00+0100"},
            "metadata",
            THEN - timedelta(hours=2),
        ),
        ("a.mp4", {"creation_time": "2000-01-01T00:02:00Z"}, "modified", THEN - LENGTH),
        ("a.h264", {}, "modified", THEN - LENGTH),
        ("20991201T091500Z.mp4", TAG, "metadata", THEN),
    ],
)
def test_the_best_source_of_time_is_used(tmp_path, name, tags, time_from, start):
    path = clip(tmp_path / name, tags)
    os.utime(path, (THEN.timestamp(), THEN.timestamp()))
    filming = dated(path)
    assert (filming.time_from, filming.start, filming.end) == (time_from, start, start + LENGTH)
    assert filming.recording_at(0).old
    assert bool(filming.doubt) == name.startswith("2099")


def test_a_new_file_ends_now_and_only_its_latest_walks_are_news(tmp_path):
    filming = dated(clip(tmp_path / "a.mp4"), fps=1)
    assert filming.end - filming.start == 25 * LENGTH
    assert filming.end <= datetime.now(UTC)
    assert not filming.recording_at(0).old
    hour = filming._replace(start=filming.end - timedelta(hours=1), time_from="name")
    assert [hour.recording_at(offset_s).old for offset_s in (60, 3500)] == [True, False]


def test_a_copy_is_the_same_file_unless_its_name_gives_another_time(tmp_path):
    first = clip(tmp_path / "a.mp4")
    names = ["b.mp4", "20241201_081500.mp4", "20241201_081500 (1).mp4", "20241202_081500.mp4"]
    ids = [
        dated(path).fingerprint
        for path in (first, *(shutil.copy(first, tmp_path / n) for n in names))
    ]
    assert [ids.index(one) for one in ids] == [0, 0, 2, 2, 4]


def feeds(folder, names, **settings):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    settings = Settings(**settings)
    found = Recordings(sources_from([str(folder)], settings), settings).feeds
    return [
        (feed.camera, *(os.path.relpath(part.path, folder) for part in parts_of(feed)))
        for feed in found
    ]


def test_a_folder_is_joined_for_each_camera_across_hours(tmp_path):
    back = ["2024-12-01/08/back/59.50.mp4", "2024-12-01/09/back/00.00.mp4"]
    front = ["2024-12-01/08/front/59.52.mp4", "2024-12-01/09/front/00.02.mp4"]
    one, two = ([f"ch0{n}_2024120108{m}00.MP4" for m in (15, 16)] for n in (1, 2))
    litter = ["._a.mp4", "@eaDir/a.mp4", "a.jpg", "notes.txt"]
    found = feeds(tmp_path, [*litter, *back, *front, *one, *two], ingest={"join": True})
    assert sorted(found) == [("back", *back), ("file", *one), ("file", *two), ("front", *front)]


def test_a_configured_camera_is_known_by_its_folder_or_name(tmp_path):
    cameras = {name: {"source": "rtsp://127.0.0.1/"} for name in ("front", "front_door")}
    names = ["Front/10.mp4", "Front/9.mp4", "front_door_1.mp4", "frontier.mp4"]
    assert feeds(tmp_path, names, cameras=cameras) == [
        ("front", "Front/9.mp4"),
        ("front", "Front/10.mp4"),
        ("front_door", "front_door_1.mp4"),
        ("file", "frontier.mp4"),
    ]


def test_silhouettes_with_a_stray_video_are_still_silhouettes(tmp_path):
    assert feeds(tmp_path, ["a.mp4", *(f"{n}.png" for n in range(30))]) == [("file", ".")]


def test_files_follow_on_from_start(tmp_path):
    settings = Settings(ingest={"start": THEN})
    sources = sources_from([str(clip(tmp_path / f"{n}.mp4", TAG)) for n in "ba"], settings)
    recordings = Recordings(sources, settings)
    assert [recordings.filming(source).start for source in sources] == [THEN, THEN + LENGTH]
