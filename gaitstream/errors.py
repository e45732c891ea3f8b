"""Faults that a user can put right. Each prints as one line, with no traceback."""

import sys


class GaitstreamError(Exception):
    """Says what was wrong, where, and what to do next."""

    exit_status = 1


class InputError(GaitstreamError):
    """An input was unreadable, damaged or unusable. Other inputs are still processed."""


class SetupError(GaitstreamError):
    """Wrong usage or settings, such as an empty gallery or a Redis that does not answer."""

    exit_status = 2


def report(error: Exception | str) -> None:
    """Print a fault as one line on standard error."""
    print(f"gaitstream: {error}", file=sys.stderr)
