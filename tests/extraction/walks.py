"""Helpers for tests that follow generated walkers through extraction."""

import numpy as np

from gaitstream.extraction.pipeline import extract
from gaitstream.extraction.tally import Tally
from gaitstream.gait.sighting import Sighting
from gaitstream.settings.camera import ViewOptions
from gaitstream.settings.root import Settings
from gaitstream.synthetic.body import PLAIN, Person, draw, pose, stride
from gaitstream.synthetic.video import write_video
from gaitstream.video.source import Source

SLIM = Person(girth=0.85, hip_y=0.53, hip_swing=24, period_s=1.0)
STOUT = Person(girth=1.2, hip_y=0.49, hip_swing=19, period_s=1.2)
SMALL = (480, 200)


def sightings_in(folder, frames, fps=25.0, **options):
    """Film `frames`, and return every sighting and the tally."""
    path = write_video(folder / "clip.mp4", frames, fps)
    source = Source("test", "file", str(path), ViewOptions(**options))
    tally = Tally()
    return list(extract(source, Settings(), tally=tally)), tally


def finals(sightings):
    return [sighting for sighting in sightings if isinstance(sighting, Sighting) and sighting.last]


def likeness(a, b):
    """Return the overlap of two GEIs, from 0 to 1."""
    return np.minimum(a, b).sum() / np.maximum(a, b).sum()


def approach(image, person, time_s, view_deg, start_m, colours=None):
    """Draw a walker in perspective, who passes the picture's middle after 2 s."""
    view, walked = np.radians(view_deg), stride(person) / person.period_s * (time_s - 2)
    depth = start_m / 1.7 - walked * np.cos(view)
    rows, columns = image.shape[:2]
    height_px = 2.6 * rows / depth
    feet_xy = columns / 2 - walked * np.sin(view) * height_px, 0.15 * rows + 0.95 * height_px
    body = pose(person, PLAIN, np.array([time_s / person.period_s]))
    draw(image, body, 0, feet_xy, height_px, view_deg, colours, tilt_deg=8)
    return image
