"""Run extraction on one source, and report what each stage saw."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gaitstream.errors import InputError
from gaitstream.extraction.extractor import Observation
from gaitstream.extraction.pipeline import extract
from gaitstream.inspection.advice import advise
from gaitstream.inspection.movie import Movie
from gaitstream.inspection.people import HIGHEST_M
from gaitstream.inspection.record import Record
from gaitstream.settings.root import Settings
from gaitstream.video.source import Source
from gaitstream.vision.frame import Frame

LISTED_WALKS = 20
"""More would push the advice off the screen. The JSON has them all."""


def watch(
    source: Source,
    settings: Settings,
    seconds: float | None,
    video: Path | None,
    stop: threading.Event,
    on_progress: Callable[[float], None],
) -> tuple[Record, InputError | None]:
    """Return what was seen until the end, `seconds` or `stop`, and the damage if there was any."""
    every_frame = settings.ingest.model_copy(update={"skip_empty": False})
    settings = settings.model_copy(update={"ingest": every_frame})
    record = Record(source.options)
    takers: list[Record | Movie] = [record]

    def observer(frame: Frame, tracks: list[Observation]) -> None:
        for taker in takers:
            taker.see(frame, tracks)
        on_progress(max(record.tally.reading.done, frame.time_s / seconds if seconds else 0))
        if seconds and frame.time_s >= seconds:
            stop.set()

    with ExitStack() as stack:
        if video:
            takers.append(stack.enter_context(closing(Movie(video, source.options))))
        try:
            for each in extract(source, settings, stop=stop, observer=observer, tally=record.tally):
                for taker in takers:
                    taker.add(each)
        except InputError as damage:
            if not record.tally.frames:
                raise
            return record, damage
    return record, None


def facts(record: Record) -> dict[str, Any]:
    """Return the report for `--json`."""
    tally = record.tally
    return {
        "width": record.size[0],
        "height": record.size[1],
        "fps": round(record.fps, 2),
        "stated_fps": round(record.stated_fps, 2),
        "camera_height_m": record.camera_height_m,
        "roll_deg": record.roll_deg,
        "poor_outlines": round(record.people.poor_share, 2),
        "missed": dict(tally.misses.most_common()),
        "seconds": round(record.seconds, 2),
        "stages": _stages(record),
        "dropped": {str(drop): count for drop, count in tally.drops.most_common()},
        "reading": {key: getattr(tally.reading, key) for key in ("dropped", "damaged", "stray")},
        "walks": [asdict(walk) for walk in record.walks],
        "advice": advise(record),
    }


def headline(source: Source, record: Record) -> str:
    width, height = record.size
    name = str(source).encode(errors="replace").decode()
    padded = f" (repeated up to {record.stated_fps:.0f})" if record.padded else ""
    return f"{name}: {width}x{height}, {record.fps:.1f} fps{padded}, {record.seconds:.1f} s"


def summary(record: Record) -> list[str]:
    """Return the counts, the walks and the advice, as lines of text."""
    tally, reading = record.tally, record.tally.reading
    lost = {"too late": reading.dropped, "damaged": reading.damaged, "stray files": reading.stray}
    dropped = [f"{n} {why}" for why, n in [*tally.drops.most_common(), *lost.items()] if n]
    lines = [
        "Stages:  " + ", ".join(f"{stage} {n}" for stage, n in _stages(record).items()),
        "Dropped: " + (", ".join(dropped) or "nothing"),
    ]
    if tally.misses:
        lines.append("Missed:  " + ", ".join(f"{n} {why}" for why, n in tally.misses.most_common()))
    if (height_m := record.camera_height_m) is not None:
        about = "about" if height_m < HIGHEST_M else "looking steeply down, or over"
        lines.append(f"Camera:  {about} {height_m:g} m above the floor")
    elif tally.walks:
        lines.append("Camera:  height unknown until someone walks nearer or further away")
    if roll := record.roll_deg:
        way = "anticlockwise" if roll > 0 else "clockwise"
        lines.append(
            f"Camera:  the picture is turned about {abs(roll)} degrees {way}, which is corrected"
        )
    lines += [
        f"Walk:    at {walk.start_s:.1f} s, direction {walk.direction}, {walk.height_px} px tall, "
        f"{walk.cycles} x {walk.period_s:.2f} s{'' if walk.alone else ', with others in view'}"
        + (", legs hidden" if walk.legs_hidden else ", partly hidden" * walk.partly_hidden)
        for walk in record.walks[:LISTED_WALKS]
    ]
    if len(record.walks) > LISTED_WALKS:
        lines.append(f"Walk:    and {len(record.walks) - LISTED_WALKS} more")
    return lines + [f"Advice:  {line}" for line in advise(record)]


def _stages(record: Record) -> dict[str, int]:
    names = ("frames", "moving", "tracks", "silhouettes", "cycles", "walks")
    return {name: getattr(record.tally, name) for name in names}
