"""Speed and memory, as ratios within one run. `make bench` runs them all."""

import os

from gaitstream.cli.main import THREAD_VARIABLES

os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # As in every command.
