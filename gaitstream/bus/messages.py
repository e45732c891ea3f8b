"""A sighting as the bytes that ingest queues for recognition."""

from base64 import b64decode, b64encode

from pydantic import AwareDatetime, NonNegativeInt

from gaitstream.bus.envelope import Envelope, Header
from gaitstream.events import Recording
from gaitstream.gait.course import Course
from gaitstream.gait.packing import MAX_WALK_BYTES, FormatError, pack_walk, unpack_walk
from gaitstream.gait.sighting import Sighting

MAX_HEADER_BYTES = 56_000
"""Room for the longest path that a system allows, with every character escaped, and a picture."""
MAX_MESSAGE_BYTES = MAX_HEADER_BYTES + MAX_WALK_BYTES


class _SightingHeader(Header):
    track: str
    sequence: NonNegativeInt
    last: bool
    cycles: NonNegativeInt
    camera: str
    input: str | None
    box_xyxy: tuple[int, int, int, int]
    started_at: AwareDatetime
    ended_at: AwareDatetime
    start_s: float | None
    end_s: float | None
    alone: bool
    recording: Recording | None = None
    course: Course = Course()
    picture: str | None = None
    """The sighting's `snapshot`, in base64."""


_ENVELOPE = Envelope(b"GSMS", 1, _SightingHeader, MAX_HEADER_BYTES, MAX_MESSAGE_BYTES)


def encode_sighting(sighting: Sighting) -> bytes:
    header = _SightingHeader.model_validate(sighting)
    header.picture = b64encode(sighting.snapshot).decode() if sighting.snapshot else None
    return _ENVELOPE.seal(header, pack_walk(sighting.walk))


def decode_sighting(data: bytes) -> Sighting:
    """Return the sighting, or raise FormatError."""
    header, body = _ENVELOPE.open(data)
    facts = dict(header)
    try:
        snapshot = b64decode(facts.pop("picture") or "", validate=True) or None
    except ValueError:
        raise FormatError("the header's picture is not base64") from None
    return Sighting(walk=unpack_walk(body), snapshot=snapshot, **facts)
