"""Trust a self-signed TLS certificate by its fingerprint, whatever its names and dates."""

import ssl
from hashlib import sha256

FAULT = "CERTIFICATE_VERIFY_FAILED"
"""In the text of the error about any certificate that is refused."""


def shown_fingerprint(host: str, port: int, timeout_s: float) -> str:
    """Return the fingerprint of a server's certificate. Nothing is sent to learn it."""
    try:
        shown = ssl.get_server_certificate((host, port), timeout=timeout_s)
    except OSError:
        return "ITS-SHA-256"
    return _fingerprint(ssl.PEM_cert_to_DER_cert(shown))


def _fingerprint(certificate: bytes) -> str:
    return sha256(certificate).hexdigest()


def pinned(fingerprint: str) -> ssl.SSLContext:
    """Return a context that accepts only the certificate with this SHA-256 fingerprint."""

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
