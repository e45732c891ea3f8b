"""The terminal's side of an enrolment: progress, questions and the outcome."""

from contextlib import closing

import click

from gaitstream.cli.bars import Bars
from gaitstream.cli.records import ask, print_json
from gaitstream.enrolment.camera import watch_camera
from gaitstream.enrolment.changes import Enrolment, Terms, namesake
from gaitstream.enrolment.files import enrol_files
from gaitstream.enrolment.models import current_model
from gaitstream.errors import InputError, report
from gaitstream.gallery.people import id_of
from gaitstream.gallery.silhouettes import RecentWalk
from gaitstream.gallery.store import Gallery
from gaitstream.settings.root import Settings
from gaitstream.text import count

ADVICE_SHOWN = 20
"""Lines of advice, beyond which a large import would scroll its errors away."""


def ask_if_same_person(gallery: Gallery, name: str, terms: Terms) -> None:
    """A new note or date under a name that is enrolled is the sign of a second person."""
    if (person := namesake(gallery, name)) and terms.differ_from(person):
        _say(
            f"{person.name} is already enrolled, with {count(person.walks, 'walk')} and another "
            "consent note or expiry date. Only `people consent` and `people expire` change those."
        )
        if not ask(f"Is this the same {person.name}?"):
            raise InputError("Nothing was enrolled. Give the new person a name of their own.")


def from_files(
    gallery: Gallery,
    settings: Settings,
    inputs: list[tuple[str, str]],
    terms: Terms,
    skip_removed: bool,
) -> Enrolment:
    with Bars() as bars:
        reading = bars.add_task("Reading walks", total=len(inputs))
        return enrol_files(
            gallery,
            settings,
            inputs,
            terms,
            skip_removed=skip_removed,
            on_progress=lambda done: bars.update(reading, completed=done),
            on_fit=lambda: bars.add_task("Fitting the model", total=None),
        )


def _collect(
    gallery: Gallery, settings: Settings, name: str, camera: str, wanted: int, wait_s: int
) -> list[RecentWalk]:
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


def confirm(
    gallery: Gallery, settings: Settings, name: str, camera: str, count: int, wait: int, yes: bool
) -> list[RecentWalk]:
    """Collect walks and ask about each. The questions come last: the operator may be the walker."""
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


def tell(result: Enrolment, as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        for added in result.added:
            who, walks = added.person, count(added.walks, "walk")
            again = (
                f"Added {walks} to {who.name}, who was already enrolled and now has {who.walks}."
            )
            click.echo(f"Enrolled {who.name} with {walks}." if added.new else again)
        for line in (*result.repeated, *result.skipped, *result.notes):
            click.echo(line)
        for advice in result.advice[:ADVICE_SHOWN]:
            click.echo(f"Advice: {advice.message}")
        if more := len(result.advice[ADVICE_SHOWN:]):
            click.echo(f"Advice: {more} more, which `gaitstream people check` shows.")
    for line in filter(None, (*result.refused, result.warning)):
        report(line)
