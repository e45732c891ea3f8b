"""The fitted recogniser on its way from the gallery, through Redis, to the workers."""

import hashlib
import math
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt

from gaitstream import __version__
from gaitstream.bus.connection import Bus
from gaitstream.bus.envelope import Envelope, Header
from gaitstream.errors import SetupError
from gaitstream.gait.packing import FormatError, NewerFormatError
from gaitstream.gait.walk import Walk
from gaitstream.recognition.camera import CameraStatistics
from gaitstream.recognition.recogniser import Recogniser, load_recogniser
from gaitstream.recognition.verdict import Verdict
from gaitstream.settings.recognition import RecognitionSettings
from gaitstream.text import printable

MAX_MODEL_BYTES = 500_000_000
"""Just under the longest value that Redis accepts by default."""
MAX_HEADER_BYTES = 4_000_000
"""Room for the names and ids of some 20,000 people."""


class AnotherSiteError(SetupError):
    def __init__(self, bus: Bus) -> None:
        super().__init__(
            f"Redis at {bus.address} serves another gallery under the prefix "
            f"{bus.settings.prefix}. Set redis.prefix to share the server, or delete the key "
            f"{bus.keys.model} if that gallery is gone."
        )


@dataclass(frozen=True, eq=False)
class NamedModel:
    """A recogniser, the state of the gallery that it was fitted on, and the people's names."""

    gallery_id: str
    generation: int
    names: dict[str, str]
    recogniser: Recogniser
    recipe: str = ""
    """`recipe_of` the settings that it was fitted with."""
    cameras: Mapping[tuple[str, str], CameraStatistics] = field(default_factory=dict)
    """By camera and direction."""

    @property
    def version(self) -> str:
        return model_version(self.gallery_id, self.generation, self.recipe)

    def camera(self, name: str, walk: Walk) -> CameraStatistics | None:
        """Return the statistics for a walk past this camera, if it has any."""
        return self.cameras.get((printable(name), walk.direction)) if self.cameras else None

    def judge(self, walks: Sequence[tuple[str, Walk]]) -> list[Verdict]:
        """Return a verdict for each pair of a camera's name and a walk that passed it."""
        groups = defaultdict(list)
        for index, (name, walk) in enumerate(walks):
            groups[self.camera(name, walk)].append(index)
        verdicts: dict[int, Verdict] = {}
        for camera, indices in groups.items():
            judged = self.recogniser.judge([walks[index][1] for index in indices], camera)
            verdicts.update(zip(indices, judged, strict=True))
        return [verdicts[index] for index in range(len(walks))]


def recipe_of(settings: RecognitionSettings) -> str:
    """Return a short digest of all that shapes a model besides the gallery."""
    shaping = settings.model_dump_json(exclude={"learn"})
    return hashlib.sha256(f"{__version__} {shaping}".encode()).hexdigest()[:6]


def model_version(gallery_id: str, generation: int, recipe: str) -> str:
    """
    >>> model_version("5f1c09ab77e2", 12, "9e04d1")
    '5f1c09ab-12-9e04d1'
    """
    return f"{gallery_id[:8]}-{generation}-{recipe}"


class _Array(Header):
    dtype: Annotated[str, Field(pattern=r"^(\|[biu]1|<[iuf][248])$")]
    shape: Annotated[tuple[NonNegativeInt, ...], Field(max_length=8)]


class _ModelHeader(Header):
    release: str
    gallery_id: str
    generation: NonNegativeInt
    recipe: str
    names: dict[str, str]
    meta: dict[str, Any]
    arrays: dict[str, _Array]
    crc32: int
    cameras: dict[str, tuple[str, str]] = Field(default_factory=dict)
    """For each array that holds statistics, their camera and direction."""


_ENVELOPE = Envelope(b"GSMD", 1, _ModelHeader, MAX_HEADER_BYTES, MAX_MODEL_BYTES)


def encode_model(model: NamedModel) -> bytes:
    meta, arrays = model.recogniser.export()
    cameras = {f"camera.{number}": key for number, key in enumerate(model.cameras)}
    for name, key in cameras.items():
        arrays[name] = np.frombuffer(model.cameras[key].to_bytes(), np.uint8)
    body = b"".join(array.tobytes() for array in arrays.values())
    header = _ModelHeader(
        release=__version__,
        gallery_id=model.gallery_id,
        generation=model.generation,
        recipe=model.recipe,
        names=model.names,
        meta=meta,
        arrays={name: _Array(dtype=a.dtype.str, shape=a.shape) for name, a in arrays.items()},
        crc32=zlib.crc32(body),
        cameras=cameras,
    )
    return _ENVELOPE.seal(header, body)


def decode_model(data: bytes) -> NamedModel:
    """Return the model, or raise FormatError. The arrays take no more memory than `data`."""
    header, body = _ENVELOPE.open(data)
    if zlib.crc32(body) != header.crc32:
        raise FormatError("the arrays are damaged")
    try:
        arrays = _read_arrays(header.arrays, body)
        cameras = {
            key: statistics
            for name, key in header.cameras.items()
            if (statistics := CameraStatistics.from_bytes(arrays.pop(name).tobytes()))
        }
        recogniser = load_recogniser(header.meta, arrays)
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        if header.release != __version__:
            raise NewerFormatError(
                f"release {header.release[:20]} fitted it, and this is {__version__}: "
                "upgrade gaitstream on every machine"
            ) from None
        raise FormatError(f"the recogniser is not valid: {str(error)[:200]}") from None
    if not header.names.keys() >= set(recogniser.people):
        raise FormatError("some of its people have no name")
    return NamedModel(
        header.gallery_id, header.generation, header.names, recogniser, header.recipe, cameras
    )


def _read_arrays(layout: dict[str, _Array], body: memoryview) -> dict[str, NDArray[Any]]:
    arrays, start = {}, 0
    for name, array in layout.items():
        end = start + math.prod(array.shape) * np.dtype(array.dtype).itemsize
        # The copy is aligned, which BLAS needs, and lets the payload be freed.
        arrays[name] = np.frombuffer(body[start:end], array.dtype).reshape(array.shape).copy()
        start = end
    if start != len(body):
        raise ValueError("the arrays do not match their shapes")
    return arrays


def publish_model(bus: Bus, model: NamedModel, replaces: str | None = None) -> bool:
    """Hand the model to the workers. Return False if Redis has a later one of this gallery.

    Another gallery's model raises SetupError, unless `replaces` is that gallery's id.
    """
    payload = encode_model(model)
    if len(payload) > MAX_MODEL_BYTES:
        raise SetupError(
            f"The model takes {len(payload) // 10**6} MB, and Redis holds "
            f"{MAX_MODEL_BYTES // 10**6} MB at most. Split the gallery between sites."
        )
    contents = (model.version, len(model.names), payload)
    return _replace(bus, model.gallery_id, model.generation, replaces, *contents)


def withdraw_model(bus: Bus, gallery_id: str, generation: int, replaces: str | None = None) -> None:
    """Remove any model older than `generation`, and refuse such models from now on.

    No event comes from that model once this returns. Work stays queued until the next model.
    """
    _replace(bus, gallery_id, generation, replaces)


def _replace(
    bus: Bus,
    gallery_id: str,
    generation: int,
    replaces: str | None,
    *contents: str | int | bytes,
) -> bool:
    outcome = bus.script("publish", gallery_id, generation, replaces or "", *contents)
    if outcome == b"foreign":
        raise AnotherSiteError(bus)
    return bool(outcome == b"done")


def published_version(bus: Bus) -> str | None:
    version = bus.redis.hget(bus.keys.model, "version")
    return version.decode(errors="replace") if version else None


def published_gallery(bus: Bus) -> tuple[str, int] | None:
    """Return the id and generation of the gallery that last published or withdrew a model."""
    gallery_id, generation = bus.redis.hmget(bus.keys.model, ["gallery", "generation"])
    return (gallery_id.decode(), int(generation)) if gallery_id else None


def fetch_model(bus: Bus) -> NamedModel | None:
    """Return the published model, or raise FormatError.

    A damaged model is removed with its reason, so that the gallery publishes it again. One from
    another release stays, for the workers that can read it.
    """
    version = published_version(bus)
    if version is None:
        return None
    try:
        if bus.redis.hstrlen(bus.keys.model, "payload") > MAX_MODEL_BYTES:
            raise FormatError(f"it is over the limit of {MAX_MODEL_BYTES:,} bytes")
        label, payload = bus.redis.hmget(bus.keys.model, ["version", "payload"])
        if label is None:
            return None
        version = label.decode(errors="replace")
        model = decode_model(payload or b"")
        if model.version != version:
            raise FormatError("its version does not match its label")
    except NewerFormatError:
        raise
    except FormatError as error:
        bus.script("reject", version, str(error))
        raise
    return model
