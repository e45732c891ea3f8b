"""A real server on loopback, a real browser, and a stand-in for the cameras."""

import json
import threading
from contextlib import contextmanager

import cv2
import httpx
from playwright.sync_api import expect, sync_playwright

from gaitstream.bus import preview
from gaitstream.gallery import history, silhouettes
from gaitstream.settings.load import load_settings
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.web.server import serve
from gaitstream.web.token import api_token, dashboard_address, dashboard_link
from tests.support import made, traffic
from tests.support.needs import free_port, program, wait_for

QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
PATIENCE_S = 60
PLAIN = {"trust_env": False, "verify": False}
"""There is no TLS here, and loading the authorities costs more than a request."""
PAINTED = """c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data
    .some((value, index) => value && index % 4 == 0)"""
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def answers(address):
    try:
        return httpx.get(address, **PLAIN).is_success
    except httpx.TransportError:
        return False


def client(address, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=address, headers=headers, timeout=PATIENCE_S, **PLAIN)


@contextmanager
def serving(**flags):
    """Yield a signed-in client. Its `settings` and `stop` are the server's."""
    settings = load_settings(flags={"api.port": free_port(), **flags})
    stop = threading.Event()
    thread = threading.Thread(target=serve, args=(settings, stop))
    thread.start()
    try:
        wait_for(lambda: answers(dashboard_address(settings)))
        with client(dashboard_address(settings), api_token(settings)) as api:
            api.settings, api.stop = settings, stop
            yield api
    finally:
        stop.set()
        thread.join()


def messages(response):
    """Yield the fields of each server-sent event, with its data parsed."""
    fields = {}
    for line in response.iter_lines():
        name, _, value = line.partition(": ")
        if name:
            fields[name] = json.loads(value) if name == "data" else value
        elif fields:
            yield fields
            fields = {}


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium"), args=QUIET_CHROMIUM
        )
        yield browser
        browser.close()


@contextmanager
def tab(browser, **options):
    """Yield a page, and fail if it threw, broke its security policy or asked another site."""
    faults = []
    with browser.new_context(**{"locale": "en-GB", **options}) as context:
        page = context.new_page()
        page.set_default_timeout(1000 * PATIENCE_S)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on("request", lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked.url))
        yield page
    assert not faults


def visit(page, api, name="Live"):
    page.goto(dashboard_link(api.settings))
    go(page, name)


def go(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def press(scope, name):
    scope.get_by_role("button", name=name).first.click()


def expect_picture(scope):
    wait_for(lambda: scope.locator("canvas").first.evaluate(PAINTED))


def refresh(page):
    """Have the page bring itself up to date now, as it does every few seconds."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def walked(gallery, person_id=None, *, kept=True, near=(), **facts):
    """Put a finished walk in the history, as the delivery worker would. Return its event."""
    seen = made.sighting(**facts)
    event = made.event(gallery, person_id, seen=seen, near=near)
    if kept:
        silhouettes.keep_recent(gallery, seen, person_id)
    history.record(gallery, [event])
    return event


@contextmanager
def cameras(bus, states, track="track-1"):
    """Keep up the heartbeats of `states`, and send pictures of those that are watched."""
    picture = Scene((Passage(made.body(1), start_x=0.5, start_s=0),)).frame(0)
    jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
    shown = preview.Preview(jpeg, 640, 360, [(track, (256, 90, 384, 324))])
    stop = threading.Event()

    def run():
        while not stop.wait(0.2):
            for name, facts in states.items():
                traffic.beat(bus, "camera", name, facts)
            for name in preview.watched(bus, list(states)):
                if states[name]["status"] != "down":
                    preview.publish(bus, name, shown)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
