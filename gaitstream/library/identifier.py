"""The people who can be named: the enrolled gallery, or walks in memory."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import sha256
from typing import Self

from gaitstream.bus.models import NamedModel, recipe_of
from gaitstream.enrolment.models import current_model
from gaitstream.errors import InputError
from gaitstream.events import MissedEvent, WalkEvent
from gaitstream.extraction.pool import Finished
from gaitstream.gait.walk import Walk
from gaitstream.gallery.erasure import erase_expired
from gaitstream.gallery.names import clean_name, name_key
from gaitstream.gallery.site import inherit
from gaitstream.gallery.store import Gallery
from gaitstream.recognition.fitting import fit_recogniser
from gaitstream.recognition.verdict import EnrolledWalk
from gaitstream.settings.load import load_settings
from gaitstream.settings.root import Settings
from gaitstream.workers.identify import identify, recordings_in


class Identifier:
    """Make one with `from_gallery` or `from_walks`. Any number of feeds may share it."""

    def __init__(self, model: Callable[[], NamedModel], settings: Settings) -> None:
        self.model, self.settings = model, settings

    @classmethod
    def from_gallery(cls, settings: Settings | None = None) -> Self:
        """Name the people enrolled in the state folder, following enrolments and erasures."""
        settings = inherit(settings or load_settings())
        held: NamedModel | None = None

        def model() -> NamedModel:
            nonlocal held
            with Gallery.open() as gallery:
                erase_expired(gallery)
                if not held or (held.gallery_id, held.generation) != (
                    gallery.id,
                    gallery.generation,
                ):
                    held = current_model(gallery, settings)
            return held

        model()
        return cls(model, settings)

    @classmethod
    def from_walks(
        cls, people: Mapping[str, Iterable[Walk]], settings: Settings | None = None
    ) -> Self:
        """Name the people whose walks are given, by name. Nothing is written to disk."""
        settings, names, enrolled = settings or Settings(), {}, list[EnrolledWalk]()
        for name, given in people.items():
            person_id = f"p{sha256(name_key(clean_name(name)).encode()).hexdigest()[:16]}"
            names[person_id], walks = clean_name(name), list(given)
            if not walks:
                why = getattr(given, "why_nothing", None)
                raise InputError(f"There is no walk of {name}{f': {why}' if why else ''}.")
            if not all(isinstance(walk, Walk) for walk in walks):
                raise InputError(f"Give {name}'s walks as one flat list, such as first + second.")
            numbered = enumerate(walks, len(enrolled) + 1)
            enrolled += [EnrolledWalk(person_id, walk, walk_id=number) for number, walk in numbered]
        fitted = fit_recogniser(enrolled, settings.recognition)
        model = NamedModel("memory", 0, names, fitted, recipe_of(settings.recognition))
        return cls(lambda: model, settings)

    @property
    def people(self) -> list[str]:
        return sorted(self.model().names.values())

    def identify(self, path: str | os.PathLike[str]) -> Iterator[WalkEvent | MissedEvent]:
        """Yield what `gaitstream identify` prints for a video or a folder.

        If anything could not be read, it raises after the last event.
        """
        recordings = recordings_in([os.fspath(path)], self.settings)
        faults = recordings.faults
        for _, found in identify(recordings, self.model, in_process=True):
            if not isinstance(found, Finished):
                yield found
            elif found.error:
                faults.append(found.error)
        if faults:
            raise InputError(" ".join(map(str, faults)))
