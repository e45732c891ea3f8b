"""Who is enrolled, and with which walks."""

from dataclasses import dataclass, field, replace
from io import BytesIO
from threading import Lock
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from gaitstream.enrolment import changes, erasure
from gaitstream.enrolment.changes import Enrolment
from gaitstream.enrolment.files import enrol_files
from gaitstream.errors import InputError
from gaitstream.gallery import people, silhouettes, walks
from gaitstream.gallery.export import export_person
from gaitstream.gallery.people import NameTakenError
from gaitstream.gallery.store import Gallery, NotFoundError
from gaitstream.recognition.advice import Advice
from gaitstream.video.source import Source
from gaitstream.web import cancelling, schemas, uploads
from gaitstream.web.routes.common import (
    AppSettings,
    OpenGallery,
    PngResponse,
    attachment,
    gei_of,
    silhouettes_of,
)

UPLOAD_CAMERA = "upload"

router = APIRouter(tags=["people"])


class ZipResponse(Response):
    media_type = "application/zip"


class NothingEnrolledError(InputError):
    def __init__(self, result: Enrolment) -> None:
        super().__init__(" ".join(result.refused))
        self.taken = result.taken


@dataclass
class AdviceCache:
    """Advice compares every walk with the rest, so it is worked out once for each change."""

    version: tuple[str, int] | None = None
    advice: list[Advice] = field(default_factory=list)
    lock: Lock = field(default_factory=Lock)

    def get(self, gallery: Gallery) -> list[Advice]:
        with self.lock:
            if (version := (gallery.id, gallery.generation)) != self.version:
                self.advice, self.version = changes.advice_for(gallery), version
            return self.advice


@router.get("/people")
def list_people(gallery: OpenGallery, search: str = "") -> list[people.Person]:
    """Everyone who is enrolled, by name. `search` ignores case, accents and punctuation."""
    return people.everyone(gallery, search)


@router.post("/people")
def enroll(
    upload: Annotated[schemas.Upload, Form(media_type="multipart/form-data")],
    gallery: OpenGallery,
    settings: AppSettings,
    request: Request,
) -> Enrolment:
    """Enrol a person from videos, which are not kept. With no usable walk, the answer is 422."""
    go_on = cancelling.check_for(request, upload.ticket)
    name = name_of(upload, gallery)
    with uploads.stored(upload.videos) as labels:
        result = enrol_files(
            gallery,
            settings,
            [(name, Source(UPLOAD_CAMERA, "file", path)) for path in labels],
            changes.Terms(upload.consent, upload.expires_on),
            person_id=upload.person_id,
            labels=labels,
            on_progress=lambda _: go_on(),
            before_saving=lambda: (go_on(), name_of(upload, gallery)),
        )
    return enrolled(result)


@router.delete("/uploads/{ticket}")
async def cancel_upload(ticket: str, request: Request) -> schemas.Changed:
    """Stop the enrolment with this ticket. Its own answer says whether that came in time."""
    request.app.state.cancelled.append(ticket)
    return schemas.Changed(warning=None)


def name_of(who: schemas.Enrolee, gallery: Gallery) -> str:
    """Return the name to enrol under. Raise if its person is gone, or may be someone else."""
    if who.name is None:
        return people.find(gallery, str(who.person_id)).name
    terms, person = changes.Terms(who.consent, who.expires_on), changes.namesake(gallery, who.name)
    if person and (who.new or terms.differ_from(person)):
        advice = "To add to them, send their person_id. Someone else needs a name of their own."
        raise NameTakenError(f"{person.name} is already enrolled. {advice}", person.id)
    return who.name


def enrolled(result: Enrolment) -> Enrolment:
    """Return what came of an enrolment, or raise if all of it was refused."""
    if not (result.added or result.repeated):
        raise NothingEnrolledError(result)
    return result


@router.get("/advice")
def list_advice(request: Request, gallery: OpenGallery) -> list[Advice]:
    """What would make each person's enrolment better. Someone with none is well enrolled."""
    cache: AdviceCache = request.app.state.advice
    return changes.unchecked(gallery, cache.get(gallery))


@router.get("/people/{person_id}")
def show_person(person_id: str, gallery: OpenGallery) -> people.Person:
    """One person."""
    return people.find(gallery, person_id)


@router.patch("/people/{person_id}")
def change_person(
    person_id: str, change: schemas.PersonChange, gallery: OpenGallery, settings: AppSettings
) -> schemas.ChangedPerson:
    """Change a name, consent note or expiry date. If one is refused, none changes."""
    person = people.find(gallery, person_id)
    wanted = replace(person, **change.model_dump(exclude_unset=True))
    changes.Terms(wanted.consent, change.expires_on)  # Checks both before anything changes.
    warning = None
    if wanted.name != person.name:
        warning = changes.rename(gallery, settings, person.id, wanted.name or "")
    if people.clean_consent(wanted.consent) != person.consent:
        people.set_consent(gallery, person.id, wanted.consent)
    if wanted.expires_on != person.expires_on:
        people.set_expiry(gallery, person.id, wanted.expires_on)
    return schemas.ChangedPerson(person=show_person(person.id, gallery), warning=warning)


@router.delete("/people/{person_id}")
def forget_person(person_id: str, gallery: OpenGallery, settings: AppSettings) -> schemas.Changed:
    """Erase a person from the gallery, the history and Redis. It cannot be undone."""
    person = people.find(gallery, person_id)
    return schemas.Changed(warning=erasure.forget(gallery, settings, person.id))


@router.post("/people/{person_id}/merge")
def merge_person(
    person_id: str, merge: schemas.Merge, gallery: OpenGallery, settings: AppSettings
) -> schemas.ChangedPerson:
    """Give all of this person's to another, who is the same. It cannot be undone."""
    warning = changes.merge(gallery, settings, person_id, merge.into)
    return schemas.ChangedPerson(person=show_person(merge.into, gallery), warning=warning)


@router.get("/people/{person_id}/export", response_class=ZipResponse)
def export(person_id: str, gallery: OpenGallery) -> ZipResponse:
    """Everything that is held on a person, as a ZIP of JSON, CSV and PNG files."""
    person, archive = people.find(gallery, person_id), BytesIO()
    export_person(gallery, person.id, archive)
    return ZipResponse(archive.getvalue(), headers=attachment(f"{person.id}.zip"))


@router.get("/people/{person_id}/gei.png", response_class=PngResponse)
def person_gei(person_id: str, gallery: OpenGallery) -> PngResponse:
    """The gait energy image of a person's first walk."""
    if not (records := list_walks(person_id, gallery)):
        raise NotFoundError("This person has no walks.")
    return enrolled_gei(records[0].id, gallery)


@router.get("/people/{person_id}/walks")
def list_walks(person_id: str, gallery: OpenGallery) -> list[walks.WalkRecord]:
    """A person's enrolled walks, oldest first."""
    return walks.walks_of(gallery, people.find(gallery, person_id).id)


@router.delete("/people/{person_id}/learnt")
def unlearn(person_id: str, gallery: OpenGallery, settings: AppSettings) -> schemas.Changed:
    """Remove a person's learnt walks, and learn nothing of them for a week."""
    person = people.find(gallery, person_id)
    return schemas.Changed(warning=changes.unlearn(gallery, settings, person.id))


@router.get("/walks/{walk_id}/gei.png", response_class=PngResponse)
def enrolled_gei(walk_id: int, gallery: OpenGallery) -> PngResponse:
    """The gait energy image of an enrolled walk."""
    return gei_of(silhouettes.load_walk(gallery, walk_id))


@router.get("/walks/{walk_id}/silhouettes.png", response_class=PngResponse)
def enrolled_silhouettes(walk_id: int, gallery: OpenGallery) -> PngResponse:
    """One gait cycle of an enrolled walk, as square frames side by side."""
    return silhouettes_of(silhouettes.load_walk(gallery, walk_id))


@router.patch("/walks/{walk_id}")
def change_walk(
    walk_id: int, change: schemas.WalkChange, gallery: OpenGallery, settings: AppSettings
) -> schemas.Changed:
    """Give an enrolled walk to someone else, or say that it is right."""
    warning = None
    if change.person_id is not None:
        warning = changes.move_walk(gallery, settings, walk_id, change.person_id)
    if change.checked:
        walks.keep(gallery, walk_id)
    return schemas.Changed(warning=warning)


@router.delete("/walks/{walk_id}")
def remove_walk(walk_id: int, gallery: OpenGallery, settings: AppSettings) -> schemas.Changed:
    """Remove an enrolled walk and refit the model."""
    return schemas.Changed(warning=changes.remove_walk(gallery, settings, walk_id))
