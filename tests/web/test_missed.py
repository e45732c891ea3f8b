"""Someone who gave no usable gait, on the dashboard."""

from playwright.sync_api import expect

from gaitstream.gallery import history
from tests.support.passages import missed
from tests.web import rig


def test_a_miss_shows_among_the_walks_with_its_cause(page, api, gallery):
    rig.walked(gallery)
    history.record(gallery, [event := missed()])
    rig.visit(page, api)
    expect(page.locator(".latest li").first).to_contain_text(event.data.message)
    rig.go(page, "Walks")
    rows = page.locator(".walk")
    expect(rows.locator(".who")).to_have_text(["Missed", "Unknown"])
    page.get_by_label("Who").select_option("missed")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text(event.data.message)
    assert len(api.get("/api/history", params={"type": "walk"}).json()["events"]) == 1
