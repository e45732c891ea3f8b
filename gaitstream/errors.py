"""Faults that a user can put right. Each prints as one line, with no traceback."""

import sys


class GaitstreamError(Exception):
    """Says what was wrong, where, and what to do next."""

    exit_status = 1


class InputError(GaitstreamError):
    """An input was unreadable, damaged or unusable. Other inputs are still processed."""


class SourceError(InputError):
    """A file, folder or camera could not be read, or not all of it."""

    def __init__(self, source: object, reason: str, wording: str = "Cannot read {}: {}.") -> None:
        super().__init__(str(source), reason, wording)
        self.source, self.reason, self._wording = str(source), reason, wording

    def __str__(self) -> str:
        return self.under(self.source)

    def under(self, label: str) -> str:
        """Return the message with another name for the source, such as an upload's."""
        return self._wording.format(label, self.reason)


class SetupError(GaitstreamError):
    """Wrong usage or settings, such as an empty gallery or a Redis that does not answer."""

    exit_status = 2


def report(error: Exception | str) -> None:
    """Print a fault as one line on standard error."""
    print(f"gaitstream: {error}", file=sys.stderr)
