"""The Health page, and the badge that every page has."""

from playwright.sync_api import expect

from gaitstream.web.token import dashboard_link


def test_a_server_that_hangs_is_not_shown_as_running(page, api):
    page.goto(dashboard_link(api.settings))
    expect(page.locator("#state")).to_have_text("Not running")
    page.route("**/api/status", lambda _: None)
    expect(page.locator("#state")).to_have_text("Offline")
    expect(page.locator("#banner")).to_contain_text("does not answer")
    page.unroute_all(behavior="ignoreErrors")
