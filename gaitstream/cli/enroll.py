"""`gaitstream enroll`."""

import os
import re
import sys
from pathlib import Path

import click

from gaitstream.cli.common import (
    config_option,
    fps_option,
    json_option,
    redis_option,
    settings_from,
)
from gaitstream.cli.records import open_gallery, parse_day, yes_option
from gaitstream.errors import InputError, SetupError

USAGE = "Give one of: NAME WALK..., --from DIR, NAME --camera CAMERA, or NAME --track TRACK."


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
    as_json: bool,
) -> None:
    """Add walks of someone who has agreed to it.

    A WALK is a video of the person alone, or a folder of silhouette images. Two walks in each
    direction are a good start.
    """
    from gaitstream.cli import enrolling
    from gaitstream.enrolment import changes
    from gaitstream.enrolment.named_walks import NamedWalks, find_named_walks
    from gaitstream.gallery.names import clean_name

    if sum(map(bool, (walks, folder, camera, tracks))) != 1 or (name is None) != bool(folder):
        raise SetupError(USAGE)
    if name and walks:
        _refuse_slips(name, walks)
    settings = settings_from()

    try:
        terms = changes.Terms(consent, parse_day(expires) if expires else None)
        name = None if name is None else clean_name(name)
    except InputError as error:
        raise SetupError(str(error)) from None
    with open_gallery() as gallery:
        if name is not None and not yes:
            enrolling.ask_if_same_person(gallery, name, terms)
        if name is not None and camera:
            chosen = enrolling.confirm(gallery, settings, name, camera, count, wait, yes)
            offers = [changes.Offer(name, w.walk, w.camera, track=w.track) for w in chosen]
            result = changes.enrol(gallery, settings, offers, terms)
        elif name is not None and tracks:
            result = changes.enrol_recent(gallery, settings, name, tracks, terms)
        else:
            given = NamedWalks([(name, walk) for walk in walks]) if name else None
            found = given or find_named_walks(Path(str(folder)))
            result = enrolling.from_files(gallery, settings, found.walks, terms, not name)
            result.refused[:0] = found.problems
    enrolling.tell(result, as_json)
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
