"""Camera URLs as people type them, with the password kept apart."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from gaitstream.errors import SetupError

SCHEMES = ("rtsp", "rtsps", "http", "https")
TLS_PORTS = {"rtsps": 322, "https": 443}
"""The schemes that are encrypted, and their usual ports."""
MAX_LOGIN_BYTES = 127
"""FFmpeg silently cuts a longer `user:password` short."""

_URL = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+]*)://"
    r"(?:(?P<user>[^:/\[]*)(?::(?P<password>.*))?@)?"
    r"(?P<host>[^/?#]*)(?P<rest>.*)",
    re.IGNORECASE | re.DOTALL,
)
_HOST = re.compile(r"(?:[\w.-]+|\[[\w:.%]+\])(?::\d{1,5})?")
_ESCAPED = re.compile(r"(?:[^@#/?%\s]|%[0-9a-fA-F]{2})*")
_HARMLESS = "!$&'()*,;="


@dataclass(frozen=True, slots=True)
class CameraUrl:
    """Where a network camera is. `str` and `repr` are safe to show."""

    scheme: str
    host: str
    rest: str = field(repr=False)
    """Path and query, where some cameras take a password too."""
    user: str = field(repr=False)
    passwords: tuple[str, ...] = field(repr=False)
    """Each reading of the typed password, the likelier first."""

    @property
    def name(self) -> str:
        """The host and as much of the path as cannot be a login.

        >>> parse_url("rtsp://admin:p@ss/1@cam:554/live/main?token=secret").name
        'cam:554/live/main'
        >>> parse_url("rtsp://cam/user=admin&password=secret").name
        'cam'
        """
        return self.host + re.split(r"[?#]|/[^/?]*[=:;&@]", self.rest)[0].rstrip("/")

    def __str__(self) -> str:
        return f"{self.scheme}://{self.name}"

    def urls(self) -> list[str]:
        """Return the URLs to try, passwords included. Never show one."""
        logins = [f"{_login(self.user, password)}@" for password in self.passwords]
        return [f"{self.scheme}://{login}{self.host}{self.rest}" for login in logins or [""]]


def is_url(text: str) -> bool:
    return _URL.match(text.strip()) is not None


def parse_url(url: str, user: str | None = None, password: str | None = None) -> CameraUrl:
    """Split a URL whose password may be percent-encoded or not. It ends at the last `@`.

    >>> parse_url("rtsp://admin:a@b#c%d/e:f@cam/live").passwords
    ('a@b#c%d/e:f',)
    >>> parse_url("rtsp://admin:a%40b@cam/live").passwords
    ('a@b', 'a%40b')
    """
    parts = _URL.match(url.strip())
    if parts is None or parts["scheme"].lower() not in SCHEMES:
        raise SetupError(f"A camera's URL starts with one of {'://, '.join(SCHEMES)}://.")
    if not _HOST.fullmatch(parts["host"]):
        raise SetupError("A camera's URL has no valid host. Write rtsp://user:password@host/path.")
    user = unquote(parts["user"] or "") if user is None else user
    if password is not None and not user:
        raise SetupError("A camera has a password but no user name. Set its `username`.")
    passwords = (password,) if password is not None else _readings(parts["password"] or "")
    if len(_login(user, passwords[0])) > MAX_LOGIN_BYTES:
        raise SetupError(f"A camera's login is over {MAX_LOGIN_BYTES} bytes once percent-encoded.")
    scheme, rest = parts["scheme"].lower(), parts["rest"].replace(" ", "%20")
    return CameraUrl(scheme, parts["host"], rest, user, passwords if user else ())


def _readings(typed: str) -> tuple[str, ...]:
    decoded = unquote(typed, errors="surrogateescape")
    if decoded == typed:
        return (typed,)
    return (decoded, typed) if _ESCAPED.fullmatch(typed) else (typed, decoded)


def _login(user: str, password: str) -> str:
    return ":".join(quote(part, _HARMLESS, errors="surrogateescape") for part in (user, password))
