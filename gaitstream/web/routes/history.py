"""Past events, and the recent walks whose silhouettes are still kept."""

import re
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import AfterValidator, BeforeValidator, Field

from gaitstream.enrolment.changes import Enrolment, Terms, enrol_recent
from gaitstream.gallery import history, silhouettes, suggestions
from gaitstream.gallery.links import links_to, snapshot_links
from gaitstream.gallery.spreadsheet import history_csv
from gaitstream.gallery.store import NotFoundError
from gaitstream.web import schemas
from gaitstream.web.routes.common import (
    AppSettings,
    OpenGallery,
    PngResponse,
    StreamedGallery,
    attachment,
    gei_of,
    silhouettes_of,
)
from gaitstream.web.routes.people import enrolled, name_of

MAX_PAGE = 500
"""Events on a page: about 400 kB of JSON. The CSV has no limit."""

router = APIRouter(tags=["history"])


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


class JpegResponse(Response):
    media_type = "image/jpeg"


def _restore_plus(text: str) -> str:
    """The + of a time zone that was typed straight into a URL arrives as a space."""
    return re.sub(r"(:[\d.]+) (\d\d:?\d\d)$", r"\1+\2", text)


def _zoned(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.astimezone()


Moment = Annotated[datetime, BeforeValidator(_restore_plus), AfterValidator(_zoned)]


class Filters(schemas.Question):
    person_id: str | None = None
    camera: str | None = None
    known: bool | None = None
    """true for walks that were named, false for those that were not."""
    type: history.Type | None = None
    """`passage` is `walk` and `missed` together."""
    since: Moment | None = None
    """With no time zone, the server's."""
    until: Moment | None = None
    """Exclusive."""

    def where(self) -> history.Filter:
        return history.Filter(**self.model_dump(include=set(history.Filter._fields)))


class Paging(Filters):
    cursor: str | None = None
    """The `next` of the page before."""
    limit: int = Field(default=50, ge=1, le=MAX_PAGE)


class Sheet(Filters):
    zone: ZoneInfo | None = None
    """Write the times in this zone, such as Europe/Paris."""


@router.get("/history")
def read_history(
    query: Annotated[Paging, Query()], gallery: OpenGallery, settings: AppSettings
) -> schemas.HistoryPage:
    """A page of finished walks, missed ones, and changes of a camera's state."""
    events, following = history.page(gallery, query.where(), query.cursor, query.limit)
    tracks = [event["data"]["track"] for event in events if "track" in event["data"]]
    likely = {
        track: {"person_id": person_id, "person": name}
        for track, (person_id, name) in suggestions.likely(gallery, tracks).items()
    }
    kept = history.kept_tracks(gallery, tracks)
    page = {"events": events, "next": following, "kept": kept, "likely": likely}
    links, stills = links_to(gallery, settings, events), snapshot_links(gallery, settings, events)
    return schemas.HistoryPage.model_validate(page | {"links": links, "snapshot_links": stills})


@router.get("/history.csv", response_class=CsvResponse)
def export_history(query: Annotated[Sheet, Query()], gallery: StreamedGallery) -> CsvResponse:
    """All the events that match, for a spreadsheet."""
    sheet = history_csv(gallery, query.where(), query.zone)
    return CsvResponse(sheet, headers=attachment("history.csv"))


@router.get("/history/cameras")
def list_history_cameras(gallery: OpenGallery) -> list[str]:
    """The cameras that appear in the history."""
    return history.cameras(gallery)


@router.get("/history/{track}/gei.png", response_class=PngResponse)
def recent_gei(track: str, gallery: OpenGallery) -> PngResponse:
    """The gait energy image of a recent walk."""
    return gei_of(silhouettes.load_recent(gallery, track).walk)


@router.get("/history/{track}/silhouettes.png", response_class=PngResponse)
def recent_silhouettes(track: str, gallery: OpenGallery) -> PngResponse:
    """One gait cycle of a recent walk, as square frames side by side."""
    return silhouettes_of(silhouettes.load_recent(gallery, track).walk)


@router.get("/history/{track}/snapshot.jpg", response_class=JpegResponse)
def recent_snapshot(track: str, gallery: OpenGallery) -> JpegResponse:
    """The picture of a recent walker, with `history.snapshots`."""
    if jpeg := silhouettes.snapshot(gallery, track):
        return JpegResponse(jpeg)
    raise NotFoundError("No picture of that walk is kept.")


@router.post("/history/{track}/enroll")
def enroll_recent(
    track: str, who: schemas.Enrolee, gallery: OpenGallery, settings: AppSettings
) -> Enrolment:
    """Enrol a recent walk under a name. If someone else was in view, the answer is 409."""
    terms = Terms(who.consent, who.expires_on)
    with gallery.lock():
        name = name_of(who, gallery)
        return enrolled(enrol_recent(gallery, settings, name, [track], terms, who.person_id))
