"""Python's search for cycles of garbage, which takes a sixth of a process's start."""

import atexit
import gc
import threading

START_S = 3.0
"""Long enough for the imports, and too short for garbage to pile up."""


def spare_the_start() -> None:
    """Make no search while the libraries load, nor at the exit. For entry points only."""
    gc.disable()
    resume = threading.Timer(START_S, gc.enable)
    resume.daemon = True
    resume.start()
    atexit.register(gc.freeze)
