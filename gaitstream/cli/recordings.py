"""The options of every command that reads recordings."""

from click.decorators import FC

from gaitstream.cli.common import setting_option
from gaitstream.cli.times import typed_time


def recording_options(command: FC) -> FC:
    for option in (
        setting_option(
            "--join", "ingest.join", is_flag=True, default=None, help="Read the files as one feed."
        ),
        setting_option(
            "--camera", "ingest.camera", metavar="NAME", help="The camera that filmed the files."
        ),
        setting_option(
            "--start",
            "ingest.start",
            type=typed_time,
            metavar="TIME",
            help="When the first file starts, as '2030-01-31 08:00'.  [default: as the file says]",
        ),
    ):
        command = option(command)
    return command


again_option = setting_option(
    "--again",
    "ingest.again",
    is_flag=True,
    default=None,
    help="Also read the files that are already in the history.",
)
