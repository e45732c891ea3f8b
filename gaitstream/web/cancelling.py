"""Give up a slow enrolment that nobody wants any more."""

from collections.abc import Callable

from anyio import from_thread
from fastapi import Request

from gaitstream.errors import SetupError
from gaitstream.gallery.store import ConflictError

REMEMBERED_TICKETS = 100
"""A cancellation may overtake its upload, as behind a proxy that holds uploads, so it is kept."""


def check_for(request: Request, ticket: str | None) -> Callable[[], None]:
    """Return a function that raises once the sender has cancelled or left, or the server stops."""
    state = request.app.state

    def check() -> None:
        if state.stop.is_set():
            raise SetupError("The server is stopping, so nothing was enrolled. Try again later.")
        if ticket in state.cancelled or from_thread.run(request.is_disconnected):
            raise ConflictError("The upload was cancelled, and nothing was enrolled.")

    return check
