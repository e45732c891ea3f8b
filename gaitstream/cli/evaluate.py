"""`gaitstream evaluate`: accuracy on a data set or on the user's own walks."""

from pathlib import Path

import click

from gaitstream.cli.common import config_option, fps_option, json_option, settings_from
from gaitstream.errors import report
from gaitstream.settings.choices import CLASSIFIERS, METHODS

MAX_GALLERIES = 1000
"""Of each size. By then the people in the data, not the draws, limit what can be known."""


@click.command(short_help="Measure accuracy on a data set or on your own walks.")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--enroll", multiple=True, metavar="PATTERN", help="Enrol these walks: 'monday-*'.")
@click.option("--probe", multiple=True, metavar="PATTERN", help="Probe with these walks.")
@click.option("--view", "views", multiple=True, type=int, help="Use only this CASIA view: 090.")
@click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice([*METHODS, "all"]),
    help="Recognition method.  [default: combined]",
)
@click.option(
    "--classifier",
    "classifiers",
    multiple=True,
    type=click.Choice(CLASSIFIERS),
    help="The last stage of the combined method.  [default: nn]",
)
@click.option(
    "--galleries",
    type=click.IntRange(0, MAX_GALLERIES),
    default=20,
    show_default=True,
    help="Random galleries of each size for the test among strangers, at least. 0 skips it.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="gaitstream-report",
    show_default=True,
    metavar="FOLDER",
    help="Where to write report.html and report.json.",
)
@fps_option
@json_option
@config_option
def evaluate(
    folder: Path,
    enroll: tuple[str, ...],
    probe: tuple[str, ...],
    views: tuple[int, ...],
    methods: tuple[str, ...],
    classifiers: tuple[str, ...],
    galleries: int,
    out: Path,
    as_json: bool,
) -> None:
    """Measure accuracy on FOLDER: CASIA-B, CASIA-A, KTH, PETS, or your own walks as <name>/<walk>.

    The public sets get their own protocols. Of your own walks, the first half enrol and the
    rest probe, unless --enroll or --probe choose them by name. Those two, --view, --method and
    --classifier can be repeated. Your gallery is neither read nor changed.
    """
    from gaitstream.cli.bars import Bars
    from gaitstream.cli.evaluation_text import print_report
    from gaitstream.evaluation import report as evaluation
    from gaitstream.evaluation.saving import as_json_text, check_writable, save

    settings = settings_from(of_site=False)
    methods = METHODS if "all" in methods else methods
    request = evaluation.Request(folder, galleries, methods, classifiers, views, enroll, probe)
    check_writable(out)
    with Bars() as bars:
        task = bars.add_task("Listing walks", total=None)

        def advance(stage: str, done: float, total: float) -> None:
            bars.update(task, description=stage, completed=done, total=total)

        found = evaluation.evaluate(request, settings, advance)
    if as_json:
        click.echo(as_json_text(found))
    else:
        print_report(found)
    for problem in found.problems:
        report(problem)
    click.echo(f"\nWrote {' and '.join(map(str, save(found, out)))}", err=True)
    click.get_current_context().exit(1 if found.problems else 0)
