"""Every page in other browsers, through nginx with TLS and under a path.

Selenium drives these, since Playwright works only with its own builds of them.
"""

import os
import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.support.wait import WebDriverWait

from gaitstream.bus.outbox import emit
from gaitstream.gallery import people
from gaitstream.synthetic.camera import live_camera
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.web.token import api_token
from tests.support import made
from tests.support.certificates import self_signed
from tests.support.needs import free_port, program, wait_for
from tests.support.sinks import walk
from tests.web import rig

DOCS = Path(__file__).parents[2] / "docs" / "api.md"
WATCH_FAULTS = """window.faults = [];
window.onerror = window.onunhandledrejection = f => window.faults.push(`${f.reason ?? f}`)"""


@contextmanager
def nginx(folder, upstream_port):
    """Yield the address of a proxy that is set up as the docs say."""
    port, certificate = free_port(), self_signed(folder / "proxy")
    (location,) = re.findall(r"```nginx\n(.*?)```", DOCS.read_text(), re.DOTALL)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid {folder}/pid; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {folder};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port} ssl http2;
                ssl_certificate {certificate.file}; ssl_certificate_key {certificate.key};
                {location.replace("8750", str(upstream_port))}
            }}
        }}"""
    )

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]) as proxy:
        try:
            wait_for(listens)
            yield f"https://127.0.0.1:{port}/gait/"
        finally:
            proxy.terminate()


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location, options.accept_insecure_certs = program("firefox-esr"), True
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    """WebKitGTK has no headless mode, so it gets a screen of its own."""
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            options = webdriver.WebKitGTKOptions()
            options.accept_insecure_certs = True
            service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=env)
            with webdriver.WebKitGTK(options, service) as driver:
                yield driver
        finally:
            screen.terminate()


class User:
    """Tries each step until the page is ready for it."""

    def __init__(self, driver):
        self._until = WebDriverWait(driver, rig.PATIENCE_S, 0.2, [WebDriverException]).until

    def press(self, text, tag="button"):
        path = f"(//{tag}[starts-with(normalize-space(), '{text}')])[last()]"
        self._until(lambda driver: driver.find_element("xpath", path).click() or True, text)

    def type(self, selector, text):
        self._until(lambda driver: driver.find_element("css selector", selector)).send_keys(text)

    def sees(self, selector, text):
        script = f"return document.querySelector('{selector}').textContent"
        self._until(lambda driver: text in driver.execute_script(script), text)

    def sees_picture(self, selector):
        script = f"return ({rig.PAINTED})(document.querySelector('{selector} canvas'))"
        self._until(lambda driver: driver.execute_script(script), selector)


@pytest.mark.parametrize("opened", [firefox, webkit])
def test_every_page(opened, live_api, bus, gallery, clip, tmp_path):
    rig.walked(gallery, near=[made.enrolled(gallery, "Ada", 1)])
    with (
        nginx(tmp_path, live_api.base_url.port) as address,
        rig.cameras(bus, {"hall": {"status": "up"}}),
        live_camera(Scene((Passage(made.body(1)),), size=(320, 180))) as url,
        opened() as driver,
    ):
        driver.get(f"{address}#token={api_token(live_api.settings)}")
        driver.execute_script(WATCH_FAULTS)
        user = User(driver)
        user.sees_picture(".camera")
        emit(bus, walk("Ada", kind="identified", track="track-1"))
        user.sees(".track", "Ada")

        user.press("Review", "a")
        user.sees_picture(".asked")
        user.press("Yes to 1")
        user.press("Walks", "a")
        user.sees(".walk", "Corrected")

        user.press("People", "a")
        user.press("Enrol a person")
        user.type("[name=name]", "Bram")
        user.type("[type=file]", str(clip))
        user.press("Enrol")
        user.press("Done")
        assert people.find(gallery, "Bram").walks == 1

        live_api.put("/api/setup/cameras/a/b%25", json={"url": url})
        user.press("Setup", "a")
        user.press("a/b%", "a")
        user.sees_picture(".board")
        user.press("Zone")
        user.press("Save")
        wait_for(lambda: live_api.get("/api/setup").json()["cameras"][0]["zone"])

        user.press("Health", "a")
        live_api.stop.set()
        user.sees("#banner", "Cannot reach gaitstream")
        assert driver.execute_script("return window.faults") == []
