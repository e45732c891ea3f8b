"""A walker's picture is taken only when asked for, and goes wherever the silhouettes do."""

import io
from zipfile import ZipFile

import cv2
import numpy as np

from gaitstream.bus.messages import decode_sighting, encode_sighting
from gaitstream.enrolment import erasure
from gaitstream.extraction.pipeline import extract
from gaitstream.gallery import backup, history, silhouettes
from gaitstream.gallery.export import export_person
from gaitstream.settings.load import load_settings
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from gaitstream.video.source import source_from
from tests.support import made


def test_a_snapshot_is_opt_in_exported_and_erased(gallery, settings, tmp_path, home):
    clip = film(tmp_path / "walk.mp4", Scene((Passage(made.body(1)),), size=(320, 270)))
    source, wanted = (
        source_from(str(clip), settings),
        load_settings(flags={"history.snapshots": True}),
    )
    assert {one.snapshot for one in extract(source, settings)} == {None}
    *early, last = extract(source, wanted)
    assert not any(one.snapshot for one in early)
    seen = decode_sighting(encode_sighting(last))
    rows, columns, _ = cv2.imdecode(np.frombuffer(seen.snapshot, np.uint8), cv2.IMREAD_COLOR).shape
    assert columns < rows <= 192

    ada = made.enrolled(gallery, "Ada", 1)
    silhouettes.keep_recent(gallery, seen, ada)
    export_person(gallery, ada, archive := io.BytesIO())
    assert ZipFile(archive).read("recent/1/snapshot.jpg") == seen.snapshot
    backup.write_backup(gallery, copy := tmp_path / "backup")
    assert b"JFIF" not in copy.read_bytes()
    history.expire(gallery, settings)  # The setting is off again.
    assert silhouettes.snapshot(gallery, seen.track) is None

    silhouettes.keep_recent(gallery, seen, ada)
    assert b"JFIF" in made.bytes_under(home)
    erasure.forget(gallery, settings, ada)
    assert b"JFIF" not in made.bytes_under(home)
