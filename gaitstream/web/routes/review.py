"""Questions about unknown walks, and the answers to them."""

from typing import Annotated

from fastapi import APIRouter, Query

from gaitstream.enrolment import answers
from gaitstream.gallery import review
from gaitstream.web import schemas
from gaitstream.web.routes.common import AppSettings, OpenGallery

MOST = 100
"""People on a page, and walks of each."""

router = APIRouter(tags=["review"])


@router.get("/review")
def read_review(
    gallery: OpenGallery,
    settings: AppSettings,
    people: Annotated[int, Query(ge=0, le=MOST)] = review.PEOPLE,
    walks: Annotated[int, Query(ge=1, le=MOST)] = review.WALKS_EACH,
) -> schemas.ReviewPage:
    """Unknown walks that resemble someone enrolled: up to `walks` each of `people`."""
    return schemas.ReviewPage.model_validate(review.review(gallery, people, walks, settings))


@router.post("/answers")
def answer(said: schemas.Said, gallery: OpenGallery, settings: AppSettings) -> answers.Outcome:
    """Say who past walks were. If one of them or the person is gone, nothing changes."""
    return answers.answer(gallery, settings, said.tracks, said.answer, said.person_id)
