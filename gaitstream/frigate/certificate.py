"""Check Frigate's TLS certificate. As installed, it signs its own, with no host name in it."""

import ssl
from urllib.parse import urlsplit

from gaitstream.certificates import pinned, shown_fingerprint
from gaitstream.errors import SetupError
from gaitstream.settings.frigate import FrigateSettings


def tls_context(settings: FrigateSettings) -> ssl.SSLContext:
    """Accept the certificate with the given fingerprint, or else one that an authority signed."""
    if settings.fingerprint:
        return pinned(settings.fingerprint)
    try:
        return ssl.create_default_context(cafile=settings.ca_file and settings.ca_file.expanduser())
    except OSError as error:
        raise SetupError(f"Cannot use frigate.ca_file: {error}.") from None


def explain_refusal(settings: FrigateSettings, timeout_s: float) -> tuple[str, str]:
    """Return why the certificate was refused, and the next step. Nothing is sent to learn it."""
    url = urlsplit(settings.url)
    found = shown_fingerprint(url.hostname or "", url.port or 443, timeout_s)
    trust = f"run `gaitstream config set frigate.fingerprint {found}`"
    if settings.fingerprint:
        return (
            "Frigate's certificate has changed",
            f"It makes a new one when its container is replaced. If that happened, {trust}",
        )
    return (
        "Frigate's certificate is not from a trusted authority, or not for this host name",
        f"If it is Frigate's own, {trust}",
    )
