"""A data set's walks, extracted once by the product's own path."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from gaitstream.evaluation.datasets import Recording
from gaitstream.extraction.files import Extracted, OnProgress, extract_files
from gaitstream.gait.packing import pack_walk
from gaitstream.settings.root import Settings
from gaitstream.text import printable
from gaitstream.video.folder import read_masks
from gaitstream.video.source import Source, source_from
from gaitstream.vision.background.ready_made import is_blank
from gaitstream.vision.segmentation.outline import is_precut


@dataclass(frozen=True, slots=True)
class Tracks:
    """What one recording gave. Packed, since all of CASIA-B would otherwise take 3 GB."""

    walks: tuple[bytes, ...]
    """The longest first."""
    alone: bool
    """Nobody else was in view, so `enroll` would take it."""


@dataclass(slots=True)
class Corpus:
    tracks: dict[Recording, Tracks] = field(default_factory=dict)
    forms: dict[str, str] = field(default_factory=dict)
    """What the files and the folders hold, in words."""
    unusable: dict[Recording, str] = field(default_factory=dict)
    """Why there was no walk."""
    damaged: list[str] = field(default_factory=list)


def extract_corpus(
    recordings: Sequence[Recording], settings: Settings, on_progress: OnProgress
) -> Corpus:
    """Extract every recording, on all cores."""
    corpus = Corpus()
    sources = [source_from(str(recording.path), settings) for recording in recordings]
    extracted = extract_files(sources, settings, on_progress)
    for recording, found in zip(recordings, extracted, strict=True):
        ended = sorted((one for one in found.sightings if one.last), key=lambda one: -one.cycles)
        packed = tuple(pack_walk(one.walk) for one in ended)
        corpus.tracks[recording] = Tracks(packed, all(one.alone for one in ended))
        if _is_damaged(found):
            corpus.damaged.append(printable(str(found.error)))
        if not ended:
            corpus.unusable[recording] = printable(str(found.error or found.tally.why_nothing()))
        elif found.source.kind not in corpus.forms:
            corpus.forms[found.source.kind] = _form(found.source)
    return corpus


def _is_damaged(found: Extracted) -> bool:
    """An empty folder is no damage: it is how CASIA-B holds a walk in which nobody was found."""
    empty = found.source.kind == "folder" and not found.tally.reading.frames
    return found.error is not None and not (empty and not found.tally.reading.stray)


def _form(source: Source) -> str:
    if source.kind != "folder":
        return "video"
    mask = next(mask for mask in read_masks(source) if not is_blank(mask))
    framing = "pre-cut" if is_precut(mask) else "whole-frame"
    return f"{framing} silhouettes, {mask.shape[1]}x{mask.shape[0]}"
