"""The fingerprint of a TLS certificate, as a setting."""

import re
from typing import Annotated

from pydantic import AfterValidator


def _sha256(text: str) -> str:
    """Take a fingerprint as a browser or OpenSSL shows it."""
    digits = re.sub(r".*=|[:\s]", "", text).lower()
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise ValueError("should be a SHA-256 fingerprint, which has 64 hexadecimal digits")
    return digits


Fingerprint = Annotated[str, AfterValidator(_sha256)]
