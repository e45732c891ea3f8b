"""Reviewing, correcting and merging, over HTTP and in the browser."""

from datetime import date, timedelta

import cv2
import numpy as np
from playwright.sync_api import expect

from gaitstream.enrolment import erasure
from gaitstream.gallery import people, suggestions, walks
from tests.support import day, made
from tests.support.made import AWKWARD
from tests.web import rig
from tests.web.rig import expect_picture, go, press, visit


def test_answers_over_http(api, gallery):
    ada = made.enrolled(gallery, "Ada", 1)
    track = rig.walked(gallery, near=[ada]).data.track
    (group,) = api.get("/api/review").json()["groups"]
    assert (group["person"], [one["track"] for one in group["walks"]]) == ("Ada", [track])
    assert api.get("/api/history").json()["likely"] == {track: {"person_id": ada, "person": "Ada"}}
    strip = api.get(f"/api/history/{track}/silhouettes.png")
    frames = cv2.imdecode(np.frombuffer(strip.content, np.uint8), cv2.IMREAD_GRAYSCALE)
    assert frames.shape == (64, 64 * len(made.walk(9).cycles[-1].silhouettes))

    for said, status in [
        ({"answer": "yes"}, 422),
        ({"answer": "nobody", "person_id": ada}, 422),
        ({"answer": "yes", "person_id": "p0"}, 404),
        ({"answer": "yes", "person_id": ada}, 200),
    ]:
        assert api.post("/api/answers", json={"tracks": [track], **said}).status_code == status
    (event,) = api.get("/api/history", params={"person_id": ada}).json()["events"]
    assert (event["type"], event["data"]["by"]) == ("gaitstream.walk.ended", "person")
    assert event["data"]["original"]["reason"] == "no_match"
    assert api.get("/api/review").json() == {"waiting": 0, "groups": []}


def test_enrolling_never_takes_over_or_revives_a_person(api, gallery, settings):
    sam = made.enrolled(gallery, "Sam", 1, consent="Form 1")
    first, second = (f"/api/history/{rig.walked(gallery, who=n).data.track}/enroll" for n in (7, 8))
    tomorrow = str(date.today() + timedelta(days=1))
    before = people.everyone(gallery)
    for doubtful in ({"consent": "Form 2"}, {"expires_on": tomorrow}, {"new": True}):
        answer = api.post(first, json={"name": "sam", **doubtful})
        assert (answer.status_code, answer.json()["person_id"]) == (409, sam)
    assert people.everyone(gallery) == before

    people.rename(gallery, sam, "Samuel")
    (added,) = api.post(first, json={"person_id": sam, "expires_on": tomorrow}).json()["added"]
    assert (added["person"]["name"], added["person"]["expires_on"]) == ("Samuel", None)
    erasure.forget(gallery, settings, sam)
    assert api.post(second, json={"person_id": sam}).status_code == 404
    assert people.everyone(gallery) == []


def test_the_review_page_takes_answers_for_one_or_many_and_undoes_them(
    page, api, gallery, settings
):
    ids = day.enrol_all(gallery, settings, [1, 2])
    people.rename(gallery, ids[1], AWKWARD)
    tracks = list(day.unknown_walks(gallery, settings, [1], 4))
    for track in tracks:
        suggestions.suggest(gallery, track, ids[1], "a test")
    visit(page, api, "Review")
    cards = page.locator(".asked li")
    expect(page.locator(".group h2")).to_have_text(f"Was this {AWKWARD}?")
    expect(page.locator("#waiting")).to_have_text("4")
    expect_picture(cards.first)

    press(cards.first, "No")
    expect(cards).to_have_count(3)
    expect(cards.first.get_by_role("button", name="No")).to_be_focused()
    ((refused, _),) = suggestions.refusals(gallery)
    cards.first.get_by_role("checkbox").uncheck()
    press(page, "Yes to 2")
    expect(page.locator("#toasts")).to_contain_text(f"2 walks marked as {AWKWARD}.")
    assert people.find(gallery, ids[1]).walks == 6
    assert day.verdicts(gallery)[refused] is None
    press(page, "Undo")
    expect(page.locator("#toasts")).to_contain_text("Undone")
    assert set(day.verdicts(gallery).values()) == {None}

    go(page, "Walks")
    press(page.locator(".walk").first, "This was")
    page.get_by_role("dialog").get_by_label("Person").select_option(label="Bram")
    press(page, "Save")
    expect(page.locator(".walk").first).to_contain_text("Corrected. It was unknown at first.")


def test_the_dialogs_ask_about_a_namesake_and_offer_a_move_and_a_merge(page, api, gallery, clip):
    sam, kim = made.enrolled(gallery, "Sam", 2, consent="Form 1"), made.enrolled(gallery, "Kim", 3)
    visit(page, api, "People")
    press(page, "Enrol a person")
    form, dialog = page.get_by_role("dialog").first, page.get_by_role("dialog").last
    form.get_by_label("Name").fill("sam")
    form.get_by_label("Consent note").fill("Form 2")
    form.locator("input[type=file]").set_input_files(clip)
    press(form, "Enrol")
    press(page, "No, someone else")
    expect(form.get_by_role("alert")).to_contain_text("a name of their own")
    press(form, "Enrol")
    press(page, "Yes, add to them")
    expect(dialog).to_contain_text(f"Added 1 walk to Sam.Used. {clip.name}: 1 walk.")
    press(dialog, "Done")
    assert people.find(gallery, sam).consent == "Form 1"

    page.get_by_role("link", name="Kim").click()
    expect(page.get_by_label("Name")).to_have_value("Kim")
    press(page, "Add walks")
    people.rename(gallery, kim, "Kimberly")
    form.locator("input[type=file]").set_input_files(clip)
    press(form, "Add walks")
    press(page, "Move 1 walk here")
    expect(page.locator("li.enrolled")).to_have_count(3)

    page.get_by_label("Name").fill("SAM")
    press(page, "Save details")
    press(dialog, "Merge")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sam")
    assert len(walks.walks_of(gallery, sam)) == 5
