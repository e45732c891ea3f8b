"""The dashboard keeps the user's place, focus and typing, whatever changes under it."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from gaitstream.gallery import people
from gaitstream.web.token import dashboard_address
from tests.support import made
from tests.support.needs import wait_for
from tests.web import rig
from tests.web.rig import expect_picture, go, press, refresh, visit


def test_the_timeline_keeps_its_rows_scroll_and_focus(browser, api, gallery):
    noon = datetime.now(UTC).replace(hour=12, minute=0, second=30) - timedelta(days=2)
    for minutes in range(70):
        age = datetime.now(UTC) - noon + timedelta(minutes=minutes)
        rig.walked(gallery, age=age, kept=False)
    with rig.tab(browser, timezone_id="Asia/Tokyo") as page:
        visit(page, api, "Walks")
        rows = page.locator(".walk")
        rows.first.hover()
        before = rows.first.bounding_box(), rows.first.inner_text()
        rig.walked(gallery, camera="newest", kept=False)
        refresh(page)
        expect(page.get_by_role("button", name="Show 1 new walk")).to_be_visible()
        assert (rows.first.bounding_box(), rows.first.inner_text()) == before
        press(page, "Show 1 new walk")
        expect(rows.first).to_contain_text("newest")

        press(page, "Show earlier walks")
        expect(rows.nth(30).and_(page.locator(":focus-within"))).to_have_count(1)
        rows.nth(50).scroll_into_view_if_needed()
        go(page, "People")
        for again in (page.go_back, page.reload):
            again()
            expect(rows).to_have_count(60)
            expect(rows.nth(50)).to_be_in_viewport()

        page.get_by_label("From", exact=True).fill(str(noon.date()))
        page.get_by_label("From time").fill("20:50")
        page.get_by_label("To time").fill("20:52")
        expect(rows).to_have_count(3)
        with page.expect_download() as saved:
            press(page, "Export CSV")
        times = [line[11:16] for line in saved.value.path().read_text().splitlines()[1:]]
        assert times == ["20:52", "20:51", "20:50"]

        for far in ("from=99999-01-01", "to=0001-01-01"):
            page.goto(f"{dashboard_address(api.settings)}#/walks?{far}")
            press(page, "Clear the filters")
            expect(page.get_by_label("Who")).to_be_focused()
            expect(rows).to_have_count(30)


def test_a_search_a_half_typed_note_and_the_focus_survive(page, api, gallery):
    person_id = made.enrolled(gallery, "Søren", 1)
    for number in range(9):
        people.add(gallery, people.new_id(), f"other {number}")
    visit(page, api, "People")
    page.get_by_label("Find a person").fill("soren")
    expect(page.locator(".person")).to_have_count(1)
    page.get_by_role("link", name="Søren").click()
    page.get_by_label("Consent note").fill("half typ")
    people.rename(gallery, person_id, "Søren B")
    refresh(page)
    expect(page.get_by_label("Name")).to_have_value("Søren B")
    expect(page.get_by_label("Consent note")).to_have_value("half typ")
    press(page, "Save details")
    wait_for(lambda: people.find(gallery, "Søren B").consent == "half typ")
    refresh(page)
    expect(page.get_by_role("button", name="Save details")).to_be_focused()

    press(page, "Remove walk 1")
    press(page.get_by_role("dialog"), "Remove walk")
    expect(page.get_by_role("button", name="Remove walk 2")).to_be_focused()
    page.go_back()
    expect(page.get_by_label("Find a person")).to_have_value("soren")
    expect(page.locator(".person")).to_have_count(1)


def test_on_a_phone_an_outage_shows_and_pictures_return_after_it(browser, api, gallery):
    for _ in range(12):
        rig.walked(gallery)
    with rig.tab(browser, **rig.PHONE) as page:
        visit(page, api, "Walks")
        expect(page.locator(".walk")).to_have_count(12)
        page.route("**/api/**", lambda route: route.abort())
        with page.expect_event("requestfailed", lambda asked: asked.url.endswith(".png")):
            page.locator(".walk").last.scroll_into_view_if_needed()
        refresh(page)
        expect(page.locator("#banner .bad")).to_be_in_viewport()
        page.unroute("**/api/**")
        refresh(page)
        expect_picture(page.locator(".walk").last)

        page.set_viewport_size({"width": 360, "height": 420})
        go(page, "People")
        press(page, "Enrol a person")
        page.get_by_label("Name").fill("no video")
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog").get_by_role("alert")).to_be_in_viewport(ratio=1)


def test_cancelling_while_it_looks_for_walks_enrols_nobody(page, api, gallery, clip):
    visit(page, api, "People")
    press(page, "Enrol a person")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Name").fill("one")
    dialog.locator("input[type=file]").set_input_files(clip)
    with gallery.lock():  # The enrolment cannot end first.
        press(dialog, "Enrol")
        expect(dialog).to_contain_text("Looking for walks")
        with page.expect_response("**/api/uploads/*"):
            press(dialog, "Cancel")
    expect(page.locator("#toasts")).to_contain_text("nothing was enrolled")
    assert people.everyone(gallery) == []
