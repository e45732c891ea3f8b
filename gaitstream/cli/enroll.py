"""`gaitstream enroll`."""

from __future__ import annotations

import os
import re
import sys
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import click

from gaitstream.cli.common import (
    config_option,
    fps_option,
    json_option,
    progress,
    redis_option,
    report,
    settings_from,
)
from gaitstream.cli.records import ask, open_gallery, parse_day, print_json, yes_option
from gaitstream.errors import InputError, SetupError

if TYPE_CHECKING:
    from gaitstream.gallery.history import RecentWalk
    from gaitstream.gallery.store import Gallery
    from gaitstream.service.enrolment import Enrolment
    from gaitstream.settings.root import Settings

USAGE = "Give one of: NAME WALK..., --from DIR, NAME --camera CAMERA, or NAME --track TRACK."
ADVICE_SHOWN = 20
"""Lines of advice, beyond which a large import would scroll its errors away."""


class _Terms(TypedDict):
    consent: str | None
    expires_on: date | None


@click.command()
@click.argument("name", required=False)
@click.argument("walks", nargs=-1, metavar="[WALK]...")
@click.option("--from", "folder", metavar="DIR", help="Enrol every DIR/<name>/<walk>.")
@click.option("--camera", metavar="CAMERA", help="Collect the next lone walks past a camera.")
@click.option(
    "--count",
    type=click.IntRange(1, 100),
    default=4,
    show_default=True,
    help="Walks to collect from the camera.",
)
@click.option(
    "--wait",
    type=click.IntRange(1, 86_400),
    default=180,
    show_default=True,
    metavar="SECONDS",
    help="The longest time to watch the camera.",
)
@click.option("--track", "tracks", multiple=True, metavar="TRACK", help="A walk in `history`.")
@click.option("--consent", metavar="NOTE", help="When and how consent was given.")
@click.option("--expires", metavar="YYYY-MM-DD", help="Erase the person once this day is over.")
@yes_option
@fps_option
@json_option
@redis_option
@config_option
def enroll(
    name: str | None,
    walks: tuple[str, ...],
    folder: str | None,
    camera: str | None,
    count: int,
    wait: int,
    tracks: tuple[str, ...],
    consent: str | None,
    expires: str | None,
    yes: bool,
    fps: float | None,
    as_json: bool,
    redis: str | None,
) -> None:
    """Add walks of someone who has agreed to it.

    A WALK is a video of the person alone, or a folder of silhouette images. Two walks in each
    direction are a good start.
    """
    if sum(map(bool, (walks, folder, camera, tracks))) != 1 or (name is None) != bool(folder):
        raise SetupError(USAGE)
    if name and walks:
        _refuse_slips(name, walks)
    terms = _Terms(consent=consent, expires_on=parse_day(expires) if expires else None)
    settings = settings_from({"ingest.fps": fps, "redis.url": redis})

    from gaitstream.gallery.names import clean_name
    from gaitstream.service import enrolment
    from gaitstream.service.named_walks import find_named_walks
    from gaitstream.service.offers import Offer

    try:
        enrolment.check_terms(**terms)
        name = None if name is None else clean_name(name)
    except InputError as error:
        raise SetupError(str(error)) from None
    with open_gallery() as gallery:
        if name is not None and camera:
            chosen = _confirm(gallery, settings, name, camera, count, wait, yes)
            offers = [Offer(name, w.walk, w.camera, track=w.track) for w in chosen]
            result = enrolment.enrol(gallery, settings, offers, **terms)
        elif name is not None and tracks:
            result = enrolment.enrol_recent(gallery, settings, name, tracks, **terms)
        elif name is not None:
            result = _from_files(gallery, settings, [(name, walk) for walk in walks], terms)
        else:
            found = find_named_walks(Path(str(folder)))
            result = _from_files(gallery, settings, found.walks, terms)
            result.refused[:0] = found.problems
    _tell(result, as_json)
    sys.exit(InputError.exit_status if result.refused else 0)


def _refuse_slips(name: str, walks: tuple[str, ...]) -> None:
    """Catch the two ways of typing the command that would enrol someone under a wrong name."""
    # os.path answers False where pathlib raises, as for a name that is too long.
    if os.path.isfile(name) or (os.sep in name and os.path.isdir(name)):  # noqa: PTH112, PTH113
        raise SetupError(f"{name} is a walk. The person's name comes first: enroll NAME WALK...")
    word = walks[0]
    if (
        walks[1:]
        and word[:1].isalpha()
        and not re.search(r"[./\d_]", word)
        and not os.path.lexists(word)
    ):
        raise SetupError(
            f'There is no walk {word}. Put a name with spaces in quotes: "{name} {word}".'
        )


def _from_files(
    gallery: Gallery, settings: Settings, inputs: list[tuple[str, str]], terms: _Terms
) -> Enrolment:
    from gaitstream.service.enrolment import enrol_files

    with progress() as bars:
        reading = bars.add_task("Reading walks", total=len(inputs))
        return enrol_files(
            gallery,
            settings,
            inputs,
            on_progress=lambda done: bars.update(reading, completed=done),
            on_fit=lambda: bars.add_task("Fitting the model", total=None),
            **terms,
        )


def _collect(
    gallery: Gallery, settings: Settings, name: str, camera: str, wanted: int, wait_s: int
) -> list[RecentWalk]:
    from gaitstream.service.camera_enrolment import watch_camera

    lone: list[RecentWalk] = []
    with closing(watch_camera(gallery, settings, camera, wait_s)) as coming:
        _say(f"Watching for up to {wait_s} s. Have {name} walk past alone, each way in turn.")
        try:
            for walk in coming:
                if not walk.alone:
                    _say(f"Skipped {_describe(walk)}: someone else was in view.")
                    continue
                lone.append(walk)
                _say(f"{len(lone)} of {wanted}: {_describe(walk)}.")
                if len(lone) == wanted:
                    break
        except InputError as error:  # The camera is lost, but what it gave is still good.
            if not lone:
                raise
            report(error)
    if not lone:
        raise InputError(f"Nobody walked past alone in {wait_s} s. Try `gaitstream inspect`.")
    return lone


def _confirm(
    gallery: Gallery, settings: Settings, name: str, camera: str, count: int, wait: int, yes: bool
) -> list[RecentWalk]:
    """Collect walks and ask about each. The questions come last: the operator may be the walker."""
    from gaitstream.gallery.people import id_of
    from gaitstream.service.models import current_model

    lone = _collect(gallery, settings, name, camera, count, wait)
    model = current_model(gallery, settings)
    chosen = []
    for walk, verdict in zip(lone, model.recogniser.judge([w.walk for w in lone]), strict=True):
        other = verdict.person_id not in (None, id_of(gallery, name))
        if other:
            _say(f"Careful: {_describe(walk)} was taken for {model.names[str(verdict.person_id)]}.")
        if not other if yes else ask(f"Was {_describe(walk)} {name}?"):
            chosen.append(walk)
    if not chosen:
        raise InputError("No walk was confirmed, so nothing was enrolled.")
    return chosen


def _describe(walk: RecentWalk) -> str:
    return f"the walk at {walk.ended_at.astimezone():%H:%M:%S} (going {walk.walk.direction})"


def _say(line: str) -> None:
    click.echo(line, err=True)


def _tell(result: Enrolment, as_json: bool) -> None:
    from gaitstream.gallery.names import count

    if as_json:
        print_json(result.as_json())
    else:
        for added in result.added:
            who, walks = added.person, count(added.walks, "walk")
            again = (
                f"Added {walks} to {who.name}, who was already enrolled and now has {who.walks}."
            )
            click.echo(f"Enrolled {who.name} with {walks}." if added.new else again)
        for line in result.repeated:
            click.echo(line)
        for advice in result.advice[:ADVICE_SHOWN]:
            click.echo(f"Advice: {advice.message}")
        if more := len(result.advice[ADVICE_SHOWN:]):
            click.echo(f"Advice: {more} more, which `gaitstream people check` shows.")
    for line in filter(None, (*result.refused, result.warning)):
        report(line)
