"""The shape that messages and models share: a tag, a version, checked JSON, then raw bytes."""

import json
import struct
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from gaitstream.gait.packing import FormatError, after_preamble, preamble

_LENGTH = struct.Struct("<I")


class Header(BaseModel):
    """Ignores unknown keys, so a later release can add one without a new format."""

    model_config = ConfigDict(allow_inf_nan=False, from_attributes=True)


H = TypeVar("H", bound=Header)


@dataclass(frozen=True)
class Envelope(Generic[H]):
    tag: bytes
    version: int
    header: type[H]
    max_header_bytes: int
    max_bytes: int

    def seal(self, header: H, *body: bytes | memoryview) -> bytes:
        # The standard library escapes a path that is not UTF-8, where pydantic would refuse it.
        text = json.dumps(header.model_dump(), default=str, separators=(",", ":")).encode()
        return b"".join([preamble(self.tag, self.version), _LENGTH.pack(len(text)), text, *body])

    def open(self, data: bytes) -> tuple[H, memoryview]:
        """Return the header and the body, or raise FormatError."""
        rest = after_preamble(data, self.tag, self.version, self.max_bytes)
        length = int.from_bytes(rest[: _LENGTH.size], "little")
        end = _LENGTH.size + length
        if length > self.max_header_bytes or end > len(rest):
            raise FormatError("the header is too long, or cut short")
        try:
            fields = json.loads(bytes(rest[_LENGTH.size : end]))
        except (ValueError, RecursionError):
            raise FormatError("the header is not JSON") from None
        try:
            return self.header.model_validate(fields), rest[end:]
        except ValidationError as error:
            fault = error.errors()[0]
            key = fault["loc"][0] if fault["loc"] else "keys"
            raise FormatError(f"the header's {key} is not valid ({fault['type']})") from None
