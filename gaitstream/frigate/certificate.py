"""Check Frigate's TLS certificate. As installed, it signs its own, with no host name in it."""

import ssl
from hashlib import sha256
from urllib.parse import urlsplit

from gaitstream.errors import SetupError
from gaitstream.settings.frigate import FrigateSettings

FAULT = "CERTIFICATE_VERIFY_FAILED"
"""In the text of the error about any certificate that is refused."""


def tls_context(settings: FrigateSettings) -> ssl.SSLContext:
    """Accept the certificate with the given fingerprint, or else one that an authority signed."""
    if settings.fingerprint:
        return _pinned(settings.fingerprint)
    try:
        return ssl.create_default_context(cafile=settings.ca_file and settings.ca_file.expanduser())
    except OSError as error:
        raise SetupError(f"Cannot use frigate.ca_file: {error}.") from None


def explain_refusal(settings: FrigateSettings, timeout_s: float) -> tuple[str, str]:
    """Return why the certificate was refused, and the next step. Nothing is sent to learn it."""
    url = urlsplit(settings.url)
    try:
        shown = ssl.get_server_certificate((url.hostname or "", url.port or 443), timeout=timeout_s)
        found = _fingerprint(ssl.PEM_cert_to_DER_cert(shown))
    except OSError:
        found = "ITS-SHA-256"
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


def _fingerprint(certificate: bytes) -> str:
    return sha256(certificate).hexdigest()


def _pinned(fingerprint: str) -> ssl.SSLContext:
    def check(connection: ssl.SSLSocket | ssl.SSLObject) -> None:
        if _fingerprint(connection.getpeercert(binary_form=True) or b"") != fingerprint:
            raise ssl.SSLCertVerificationError(FAULT)

    class Socket(ssl.SSLSocket):
        def do_handshake(self, block: bool = False) -> None:
            super().do_handshake(block)
            check(self)

    class Tunnelled(ssl.SSLObject):
        """A connection inside that to an HTTPS proxy."""

        def do_handshake(self) -> None:
            super().do_handshake()
            check(self)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.sslsocket_class, context.sslobject_class = Socket, Tunnelled
    return context
