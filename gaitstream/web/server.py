"""Listen, say where, and serve until told to stop."""

import logging
import os
import socket
import sys
import threading
from asyncio import CancelledError
from contextlib import suppress
from functools import partial

import uvicorn

from gaitstream.enrolment.erasure import finish_unattended
from gaitstream.enrolment.rejudging import PATIENCE_S, rejudge
from gaitstream.errors import SetupError
from gaitstream.gallery import second_looks, site
from gaitstream.gallery.store import Gallery
from gaitstream.settings.api import ApiSettings
from gaitstream.settings.root import Settings
from gaitstream.timing import repeating
from gaitstream.web import uploads
from gaitstream.web.app import create_app
from gaitstream.web.token import dashboard_address, dashboard_link, token_file

log = logging.getLogger(__name__)

UPKEEP_S = 2.0
"""How soon someone who has expired is erased while no service is running."""
GRACE_S = 5
"""How long a request under way may take to finish once the server is closing."""


class _Server(uvicorn.Server):
    """Ties uvicorn's closing to an event, which the endless answers watch too."""

    def __init__(self, settings: Settings, stop: threading.Event) -> None:
        config = uvicorn.Config(
            create_app(settings, stop),
            log_config=None,
            access_log=False,  # A URL may hold a person's name.
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=GRACE_S,
        )
        super().__init__(config)
        self._stop = stop

    def handle_exit(self, sig: int, frame: object) -> None:
        self._stop.set()

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stop.is_set()


def serve(settings: Settings, stop: threading.Event | None = None) -> None:
    """Serve until `stop` is set or, in the main thread, until SIGINT or SIGTERM."""
    with Gallery.open():
        pass  # A gallery that cannot be used is reported now, not at each request.
    logging.getLogger("uvicorn.error").addFilter(_is_news)
    server = _Server(settings, stop or threading.Event())
    upkeep = repeating(partial(_keep_up, settings), UPKEEP_S)
    with _listen(settings.api) as listener, uploads.holding(), upkeep:
        _announce(settings)
        server.run([listener])


def _keep_up(settings: Settings) -> None:
    """Do the erasing and the judging again that no service is there to do."""
    with suppress(SetupError), Gallery.open() as gallery:  # A request reports a bad gallery.
        if left := finish_unattended(gallery, settings):
            log.warning("%s", left)
        if second_looks.count(gallery) and not site.running_service():
            rejudge(gallery, settings, PATIENCE_S)


def _is_news(record: logging.LogRecord) -> bool:
    """uvicorn says in one line that it cut requests short on closing. Drop their tracebacks."""
    return not (record.exc_info and record.exc_info[0] is CancelledError)


def _listen(api: ApiSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in api.host else socket.AF_INET
    try:
        listener = socket.create_server((api.host, api.port), family=family)
    except (OSError, TypeError) as error:
        cause = _cause(error)
        raise SetupError(
            f"Cannot listen on {api.host} port {api.port}: {cause}. "
            "Choose another with --host or --port (api.host, api.port)."
        ) from None
    # Connections inherit this. Without it, each answer waits 40 ms between its two writes.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def _announce(settings: Settings) -> None:
    """Show the link that signs in only on a terminal. Anything else may be a log file."""
    if settings.api.token is not None:
        log.info("Dashboard: %s (sign in with your api.token)", dashboard_address(settings))
    elif sys.stderr.isatty():
        print(f"Dashboard: {dashboard_link(settings)}", file=sys.stderr)
    else:
        log.info("Dashboard: %s (the token is in %s)", dashboard_address(settings), token_file())


def _cause(error: Exception) -> str:
    number = getattr(error, "errno", None) or 0  # Negative where the name did not resolve.
    return os.strerror(number) if number > 0 else "that is not an address of this machine"
