"""The bearer token, and the address that a browser opens."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from gaitstream.errors import SetupError
from gaitstream.home import state_folder
from gaitstream.settings.root import Settings

TOKEN_BYTES = 24
"""192 random bits: out of reach of guessing, so wrong tries need no rate limit."""


def token_file() -> Path:
    """Return where a generated token is kept."""
    return state_folder() / "api-token"


def api_token(settings: Settings) -> str:
    """Return the configured token, or else the state folder's, which the first call generates."""
    if settings.api.token is not None:
        return settings.api.token.get_secret_value()
    path = token_file()
    try:
        if not path.exists():
            _generate(path)
        token = path.read_text("utf-8-sig", "replace").strip()
    except OSError as error:
        raise SetupError(f"Cannot keep the API token in {path}: {error.strerror}.") from error
    if not (token and token.isascii() and token.isprintable()):
        raise SetupError(f"{path} holds no usable token. Delete it, and a new one is generated.")
    return token


def dashboard_address(settings: Settings) -> str:
    """Return the dashboard's URL on this machine.

    >>> dashboard_address(Settings.model_validate({"api": {"host": "::", "port": 80}}))
    'http://[::1]:80/'
    """
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.api.host, settings.api.host)
    return f"http://{f'[{host}]' if ':' in host else host}:{settings.api.port}/"


def dashboard_link(settings: Settings) -> str:
    """Return a link that signs in. Keep it out of logs: it holds the token.

    The token is in the fragment, which a browser sends to no server or proxy.
    """
    return f"{dashboard_address(settings)}#token={quote(api_token(settings), safe='')}"


def _generate(path: Path) -> None:
    """Make the file appear whole and owner-only. Of two processes that race, the first wins."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        print(secrets.token_urlsafe(TOKEN_BYTES), file=draft, flush=True)
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            path.hardlink_to(draft.name)
