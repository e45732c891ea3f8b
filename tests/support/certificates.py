"""Self-signed certificates for servers on loopback."""

import ssl
import subprocess
from typing import NamedTuple

from tests.support.needs import program


class Certificate(NamedTuple):
    file: str
    key: str

    @property
    def server_context(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.file, self.key)
        return context


def self_signed(stem, names="IP:127.0.0.1"):
    made = Certificate(f"{stem}.pem", f"{stem}.key")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    options = ["-addext", f"subjectAltName={names}", "-out", made.file, "-keyout", made.key]
    subprocess.run(
        [program("openssl"), *request.split(), *options], check=True, capture_output=True
    )
    return made
