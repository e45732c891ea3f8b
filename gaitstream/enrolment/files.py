"""Enrol from videos and folders of silhouettes."""

from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple, Self

from gaitstream.enrolment.changes import NO_TERMS, Enrolment, Offer, Terms, enrol
from gaitstream.errors import SetupError
from gaitstream.extraction.files import extract_files
from gaitstream.gait.walk import Walk
from gaitstream.gallery import people, removals, silhouettes, walks
from gaitstream.gallery.names import clean_name, name_key
from gaitstream.gallery.store import Gallery
from gaitstream.settings.root import Settings
from gaitstream.text import printable
from gaitstream.video.folder import is_image
from gaitstream.video.source import Source, source_from

FINGERPRINT_CHUNK_BYTES = 2**20
FINGERPRINT_CHUNKS = 256
"""With its size, the first 256 MB tell a file from any other, and take under a second."""


class _Recording(NamedTuple):
    name: str
    source: Source
    label: str
    fingerprint: str | None

    @classmethod
    def of(
        cls, name: str, given: Source | str, settings: Settings, labels: Mapping[str, str]
    ) -> Self:
        source = source_from(given, settings) if isinstance(given, str) else given
        if source.kind == "live":
            raise SetupError(f"{source} is a live camera. Enrol from it with --camera.")
        label = printable(labels.get(str(source), str(source)))
        return cls(clean_name(name), source, label, _fingerprint(source))


class _Gone:
    """What an import has to leave out. Of an erased person, that is their new recordings too."""

    def __init__(self, gallery: Gallery, recordings: Sequence[_Recording]) -> None:
        self.lines: dict[str, None] = {}
        self._removed = removals.removed(gallery) if recordings else {}
        self._ids = {one.name: people.id_of(gallery, one.name) for one in recordings}
        self._erased = {
            one.name
            for one in recordings
            if not self._ids[one.name]
            and (was := self._removed.get(one.fingerprint or ""))
            and was.erased
        }

    def has(self, name: str, label: str | None, fingerprint: str | None) -> bool:
        was = self._removed.get(fingerprint or "")
        if name in self._erased:
            line = f"{name} was erased. If they have agreed anew, use `enroll NAME WALK...`."
        elif was and (was.erased or was.person_id == self._ids[name]):
            line = f"{label}: a walk of it was removed. `enroll NAME WALK` brings that back."
        else:
            return False
        self.lines[line] = None
        return True


def enrol_files(
    gallery: Gallery,
    settings: Settings,
    inputs: Sequence[tuple[str, Source | str]],
    terms: Terms = NO_TERMS,
    *,
    person_id: str | None = None,
    skip_removed: bool = False,
    labels: Mapping[str, str] | None = None,
    on_progress: Callable[[float], None] | None = None,
    on_fit: Callable[[], object] = lambda: None,
    before_saving: Callable[[], object] = lambda: None,
) -> Enrolment:
    """Enrol each (name, video file or folder of silhouettes).

    With `skip_removed`, people who were erased and walks that were removed stay so.
    `labels` maps a path to what to call it, as for an upload in a temporary file.
    `on_progress` is as for `extract_files`, and the other options are as for `enrol`.
    """
    recordings = [_Recording.of(name, given, settings, labels or {}) for name, given in inputs]
    gone = _Gone(gallery, recordings if skip_removed else [])
    recordings = [one for one in recordings if not gone.has(one.name, one.label, one.fingerprint)]
    # An import does not decode a recording again. A user who names one may be after a lost walk.
    stored = {one: _stored(gallery, one) for one in recordings}
    unread = [one for one in recordings if not (skip_removed and stored[one])]
    offers, faults = _read_offers(settings, unread, stored, len(inputs), on_progress)
    offers[:0] = [offer for one in recordings for offer in stored[one]]
    offers = [
        one for one in offers if not gone.has(one.name, one.source, silhouettes.digest(one.walk))
    ]
    result = enrol(
        gallery,
        settings,
        offers,
        terms,
        person_id=person_id,
        on_fit=on_fit,
        before_saving=before_saving,
    )
    result.refused[:0], result.skipped = [line for _, line in faults], list(gone.lines)
    result.damaged = [line for partly_read, line in faults if partly_read]
    asked = {name_key(one.name): one.name for one in recordings}
    if len(asked) > 1:  # Among many, it is easy to miss that all of one person's walks failed.
        missing = (name for name in asked.values() if not people.id_of(gallery, name))
        result.refused += [f"{name} is not enrolled: no walk could be used." for name in missing]
    return result


def _stored(gallery: Gallery, recording: _Recording) -> list[Offer]:
    """Return the enrolled walks that came from this recording, under whatever file name."""
    walk_ids = walks.from_recording(gallery, mark) if (mark := recording.fingerprint) else []
    return [
        Offer(recording.name, silhouettes.load_walk(gallery, one), source=recording.label)
        for one in walk_ids
    ]


def _read_offers(
    settings: Settings,
    recordings: Sequence[_Recording],
    stored: Mapping[_Recording, list[Offer]],
    total: int,
    on_progress: Callable[[float], None] | None,
) -> tuple[list[Offer], list[tuple[bool, str]]]:
    """Return the passes that are not `stored`, and each fault with whether walks were read too.

    A pass is known by its time, since other settings or another release may cut it differently.
    """
    offers, faults = [], []
    skipped = total - len(recordings)
    advance = (lambda done: on_progress(skipped + done)) if on_progress else None
    results = extract_files([one.source for one in recordings], settings, advance)
    for recording, found in zip(recordings, results, strict=True):
        name, _, label, mark = recording
        finished = [sighting for sighting in found.sightings if sighting.last]
        alone = all(sighting.alone for sighting in finished)
        if found.error is not None:
            faults.append((alone and bool(finished), printable(found.error.under(label))))
        elif not finished and not stored[recording]:
            faults.append((False, f"{label}: no usable walk: {found.tally.why_nothing()}."))
        if not alone:
            faults.append((False, f"{label}: two people walk at once. Use a clip of {name} alone."))
            continue
        offers += [
            Offer(name, one.walk, one.camera, label, None if found.error else mark)
            for one in finished
            if not any(_overlap(one.walk, known.walk) for known in stored[recording])
        ]
    return offers, faults


def _overlap(*two: Walk) -> bool:
    ends = (walk.cycles[-1].start_s + walk.cycles[-1].period_s for walk in two)
    return max(walk.cycles[0].start_s for walk in two) < min(ends)


def _fingerprint(source: Source) -> str | None:
    """Return what a copy of the video or folder shares. Reading it will report any fault."""
    digest = sha256()
    try:
        folder = source.kind == "folder"
        for path in sorted(filter(is_image, source.path.iterdir())) if folder else [source.path]:
            if not path.is_file():  # A pipe can be read only once.
                return None
            digest.update(b"%d " % path.stat().st_size)
            with path.open("rb") as file:
                for _ in range(FINGERPRINT_CHUNKS):
                    digest.update(chunk := file.read(FINGERPRINT_CHUNK_BYTES))
                    if not chunk:
                        break
    except (OSError, ValueError):
        return None
    return digest.hexdigest()
