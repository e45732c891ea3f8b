"""Faults that a user can put right. Each prints as one line, with no traceback."""


class GaitstreamError(Exception):
    """Says what was wrong, where, and what to do next."""

    exit_status = 1


class InputError(GaitstreamError):
    """An input was unreadable, damaged or unusable. Other inputs are still processed."""


class SetupError(GaitstreamError):
    """Wrong usage or settings, such as an empty gallery or a Redis that does not answer."""

    exit_status = 2
