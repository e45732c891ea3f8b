"""The Health page, and the badge that every page has."""

import re
import time

from playwright.sync_api import expect

from gaitstream.bus.subscriber import Subscription
from gaitstream.timing import repeating
from gaitstream.web.token import dashboard_link
from tests.support import traffic
from tests.support.sinks import walk


def test_a_server_that_hangs_is_not_shown_as_running(page, api):
    page.goto(dashboard_link(api.settings))
    expect(page.locator("#state")).to_have_text("Not running")
    page.route("**/api/status", lambda _: None)
    expect(page.locator("#state")).to_have_text("Offline")
    expect(page.locator("#banner")).to_contain_text("does not answer")
    page.unroute_all(behavior="ignoreErrors")


def test_subscribers_show_with_their_lag(page, live_api, bus):
    for name in ("webhook:<b>log", "client:nightly", "webhook:retired"):
        Subscription(bus, name)
    for number in range(18):
        at_ms = round(time.time() * 1000) - 90_000
        bus.redis.xadd(bus.keys.events, {"event": walk().model_dump_json()}, f"{at_ms}-{number}")
    Subscription(bus, "history")
    facts = {"role": "deliver", "sinks": ["history", "webhook:<b>log"], "cameras": ["door"]}
    with repeating(lambda: traffic.beat(bus, "worker", "deliver@hall", facts), 1):
        page.goto(dashboard_link(live_api.settings))
        page.get_by_role("navigation").get_by_role("link", name="Health").click()
        for title, words in [
            ("Webhook <b>log", "18 events waiting, the oldest from 1 minute ago.*Held up"),
            ("Program nightly", "Behind"),
            ("Webhook retired", "Not being fed"),
            ("History", "Up to date"),
            ("door", "Stopped"),
        ]:
            row = page.locator("li.unit", has=page.get_by_role("heading", name=title, exact=True))
            expect(row).to_contain_text(re.compile(words))
        expect(page.locator("#state")).to_have_text("Needs attention")
