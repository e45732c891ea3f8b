"""The dashboard in Chromium. Every test also fails on a script error or an outside request."""

import re
from datetime import date, timedelta
from typing import get_args, get_type_hints

import pytest
from playwright.sync_api import expect

from gaitstream.bus import preview
from gaitstream.bus.outbox import emit
from gaitstream.gallery import people
from gaitstream.recognition.advice import Advice
from gaitstream.recognition.verdict import Reason
from gaitstream.web.app import STATIC
from gaitstream.web.token import api_token, dashboard_address, dashboard_link
from tests.support import made, traffic
from tests.support.made import AWKWARD
from tests.support.needs import wait_for
from tests.support.sinks import walk
from tests.web import rig
from tests.web.rig import expect_picture, go, press, visit

MARKUP = "<img src=x onerror=alert(1)>"
HIDE = """value => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_signing_in_and_out(page, api):
    token, asked = api_token(api.settings), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(dashboard_address(api.settings))
    for wrong in ("wrong", "wröng…"):
        page.get_by_label("Access token").fill(wrong)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("not right")
    page.get_by_label("Access token").fill(f" {token} ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Live")
    page.reload()
    press(page, "Sign out")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0

    visit(page, api)
    assert token not in " ".join([page.url, *asked])


def test_empty_pages_say_what_to_do_and_a_lost_server_shows(page):
    with rig.serving() as api:
        visit(page, api)
        for name, advice in [
            ("Live", "gaitstream run --serve"),
            ("Walks", "Check the cameras"),
            ("Health", "gaitstream run --serve"),
            ("People", "upload videos"),
        ]:
            go(page, name)
            expect(page.locator(".empty")).to_contain_text(advice)
            expect(page.locator("#main")).to_contain_text("Recognition is not running")
        go(page, "Health")
        expect(page.locator(".empty")).to_be_visible()
    expect(page.locator("#banner")).to_contain_text("Cannot reach gaitstream")
    expect(page.locator(".empty")).to_be_hidden()
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")


def test_enrolling_by_upload_then_managing_the_person(page, api, gallery, clip):
    visit(page, api, "People")
    press(page, "Enrol a person")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Name").fill(AWKWARD)
    dialog.get_by_label("Consent note").fill(MARKUP)
    picker = dialog.locator("input[type=file]")
    picker.set_input_files({"name": MARKUP, "mimeType": "video/mp4", "buffer": b"no video"})
    press(dialog, "Enrol")
    expect(dialog.get_by_role("alert")).to_contain_text(MARKUP)
    picker.set_input_files(clip)
    expect(dialog.locator(".files li")).to_contain_text([MARKUP, clip.name])
    press(dialog, "Enrol")
    expect(dialog).to_contain_text(f"{AWKWARD} is enrolled, with 1 walk.")
    press(dialog, "Done")

    card = page.get_by_role("link", name=AWKWARD)
    expect(card).to_contain_text("Needs more walks")
    expect_picture(card)
    card.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(AWKWARD)
    expect(page.get_by_label("Consent note")).to_have_value(MARKUP)

    until = date.today() + timedelta(days=30)
    page.get_by_label("Name").fill("renamed")
    page.get_by_label("Keep until").fill(str(until))
    press(page, "Save details")
    expect(page.get_by_role("heading", level=1)).to_have_text("renamed")
    (person,) = people.everyone(gallery)
    assert (person.consent, person.expires_on) == (MARKUP, until)

    with page.expect_download() as saved:
        press(page, "Export")
    assert saved.value.path().read_bytes().startswith(b"PK")
    press(page, "Remove walk")
    press(dialog, "Remove walk")
    expect(page.locator("#view")).to_contain_text("cannot be recognised")
    press(page, "Forget")
    press(dialog, "Forget for good")
    expect(page.locator(".empty")).to_contain_text("Nobody is enrolled yet")
    page.go_back()
    expect(page.locator(".empty")).to_contain_text("This person is not enrolled")


def test_the_timeline_explains_filters_pages_and_exports(page, api, gallery):
    person_id = made.enrolled(gallery, AWKWARD, 1)
    for days in range(2, 35):
        rig.walked(gallery, age=timedelta(days=days), kept=False)
    rig.walked(gallery, near=[person_id], alone=False)
    rig.walked(gallery, person_id, camera=MARKUP)
    visit(page, api, "Walks")
    rows = page.locator(".walk")
    expect(rows).to_have_count(30)
    for words in (AWKWARD, MARKUP, "Score 0.50", "A name needs 0.40", "Matched: head"):
        expect(rows.first).to_contain_text(words)
    expect_picture(rows.first)
    expect(rows.first.locator(".part.used")).to_have_count(1)
    expect(rows.nth(1)).to_contain_text(re.compile("Unknown.*Not close enough.*Was it"))
    expect(rows.nth(1)).to_contain_text(AWKWARD)
    expect(rows.nth(2)).to_contain_text("add walks of them")
    expect(page.get_by_role("button", name="This was")).to_have_count(30)

    press(page, "Show earlier walks")
    expect(rows).to_have_count(35)
    expect(page.get_by_role("button", name="Show earlier walks")).to_be_hidden()
    page.get_by_label("To", exact=True).fill(str(date.today() - timedelta(days=30)))
    expect(rows).to_have_count(5)
    page.get_by_label("Who").select_option(label=AWKWARD)
    press(page, "Clear the filters")
    page.get_by_label("Camera").select_option(label=MARKUP)
    page.reload()
    expect(rows).to_have_count(1)
    with page.expect_download() as saved:
        press(page, "Export CSV")
    _, line = saved.value.path().read_text().splitlines()
    assert AWKWARD in line


def test_this_was_by_keyboard_alone(page, api, gallery):
    def tab_to(locator):
        expect(locator).to_be_visible()
        for _ in range(30):
            page.keyboard.press("Tab")
            if locator.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {locator}")

    event = rig.walked(gallery)
    page.goto(dashboard_link(api.settings))
    tab_to(page.get_by_role("link", name="Walks"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_be_focused()
    opener = page.get_by_role("button", name="This was")
    tab_to(opener)
    page.keyboard.press("Enter")
    tab_to(page.get_by_role("dialog").get_by_role("textbox", name="Name"))
    page.keyboard.type("newcomer\n")
    expect(page.get_by_role("button", name="Done")).to_be_focused()
    expect(page.locator(".rows")).to_contain_text("newcomer")  # The opener has been replaced.
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()
    (person,) = api.get("/api/people").json()
    (enrolled,) = api.get(f"/api/people/{person['id']}/walks").json()
    assert (person["name"], enrolled["track"]) == ("newcomer", event.data.track)


def test_the_live_view_names_tracks_and_lets_go_when_hidden_or_left(page, live_api, bus):
    states = {f"room {n}": {"status": "up", "fps": 25} for n in range(6)}
    states[MARKUP] = {"status": "down", "reason": "no answer"}
    with rig.cameras(bus, states):
        wait_for(lambda: len(live_api.get("/api/status").json()["pipeline"]["cameras"]) == 7)
        with page.expect_response("**/api/events"):
            visit(page, live_api)
        expect(page.locator(".camera").first).to_contain_text(f"No picture. No answer.{MARKUP}")
        expect(page.locator(".track")).to_have_count(5)
        expect_picture(page.locator(".camera").last)
        assert "room 5" not in preview.watched(bus, list(states))

        page.evaluate(HIDE, True)
        wait_for(lambda: not preview.watched(bus, list(states)))
        emit(bus, walk(AWKWARD, kind="identified", track="track-1"))
        page.evaluate(HIDE, False)
        expect(page.locator(".track").first).to_have_text(AWKWARD)

        press(page, "Next")
        expect(page.locator(".camera h2")).to_have_text(["room 5"])
        traffic.beat(bus, "worker", "recognize-1", {"role": "recognize", "problem": MARKUP})
        go(page, "Health")
        expect(page.locator(".unit").first).to_contain_text("Down")
        expect(page.locator(".unit", has_text="Recogniser")).to_contain_text("Has a problem")
        expect(page.locator("#view .notice", has_text="recognize-1")).to_contain_text(MARKUP)
        expect(page.locator("#state")).to_have_text("Needs attention")
        wait_for(lambda: not preview.watched(bus, list(states)))


def test_a_cancelled_or_oversized_upload_enrols_nobody(page, gallery, clip):
    with rig.serving(**{"api.max_upload_mb": 20}) as api:
        visit(page, api, "People")
        press(page, "Enrol a person")
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Name").fill("one")
        big = clip.with_name("big.mp4")
        big.write_bytes(bytes(20_500_000))
        dialog.locator("input[type=file]").set_input_files(big)
        press(dialog, "Enrol")
        expect(dialog.get_by_role("alert")).to_contain_text("21 MB, and the limit is 20 MB")

        press(dialog, "Remove big.mp4")
        page.route("**/api/people", lambda _: None)  # A network that never gets it through.
        dialog.locator("input[type=file]").set_input_files(clip)
        press(dialog, "Enrol")
        press(dialog, "Cancel")
        expect(page.locator("#toasts")).to_contain_text("cancelled")
    assert people.everyone(gallery) == []


def test_every_reason_and_kind_of_advice_has_words():
    for file, codes in {"words.js": Reason, "advice.js": get_type_hints(Advice)["kind"]}.items():
        worded = re.findall(r'^  (\w+): "', (STATIC / "js" / file).read_text(), re.MULTILINE)
        assert set() < set(get_args(codes)) <= set(worded)


def test_no_page_is_wider_than_a_small_phone(browser, live_api, bus, gallery):
    long = "W" * 120
    rig.walked(gallery, near=[made.enrolled(gallery, long, 1)], camera=long)
    phone = {"viewport": {"width": 320, "height": 640}, "color_scheme": "dark"}
    with rig.cameras(bus, {long: {"status": "up"}}), rig.tab(browser, **phone) as page:
        visit(page, live_api)
        for name in ("Live", "Review", "Walks", "Health", "People"):
            go(page, name)
            expect(page.locator("#view")).to_contain_text(long)
            assert page.evaluate("document.documentElement.scrollWidth") == 320, name
        page.get_by_role("link", name=long).click()
        press(page, "Add walks")
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert page.get_by_role("dialog").evaluate("box => box.scrollWidth <= box.clientWidth")
