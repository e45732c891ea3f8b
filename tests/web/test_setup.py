"""Cameras and sinks from the dashboard, with the config file as the one record."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from gaitstream.settings.load import load_settings
from gaitstream.synthetic.camera import live_camera
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.video.source import source_from
from gaitstream.web.token import api_token, dashboard_address, dashboard_link
from tests.support import made
from tests.support.certificates import self_signed
from tests.support.command import running
from tests.support.needs import free_port, program, wait_for
from tests.video import servers
from tests.web import rig
from tests.web.rig import expect_picture, go, press

SCENE = Scene((Passage(made.body(1), start_s=2),), size=(400, 226))


def test_the_api_takes_only_urls_and_gives_no_password(api, home, clip, receiver):
    route, port = "/api/setup/cameras/ward 2/b", free_port()
    for path in (str(clip), f"file://{clip}", "/dev/video0", "0", f"concat:{clip}", ""):
        assert api.put(route, json={"url": path}).status_code == 422
        assert api.post("/api/setup/test-camera", json={"url": path}).status_code == 422
    url = f"rtsp://admin:hush-1@127.0.0.1:{port}/live?key=hush-2"
    assert api.put(route, json={"url": url, "password_file": "/etc/hostname"}).status_code == 422
    assert not (home / "config.yaml").exists()

    hook = {"url": f"{receiver.url}?key=hush-3", "secret": receiver.secret}
    answers = [
        api.put(route, json={"url": url}),
        api.put(
            "/api/setup/mqtt",
            json={"host": "127.0.0.1", "port": port, "username": "u", "password": "hush-4"},
        ),
        api.put("/api/setup/webhooks/log", json=hook),
        api.post("/api/setup/test-sink", json={"name": "webhook:log"}),
        api.post("/api/setup/test-sink", json={"name": "mqtt"}),
        api.post("/api/setup/test-camera", json={"name": "ward 2/b"}),
        api.put(route, json={"url": url, "new": True}),
        api.put(route, json={"zone": [0, 0, 5, 5]}),
    ]
    assert [one.status_code for one in answers] == [200, 200, 200, 200, 422, 422, 409, 422]
    assert not [one for one in answers if "hush" in one.text or receiver.secret in one.text]
    assert (home / "config.yaml").stat().st_mode & 0o077 == 0

    def passwords_after(**change):
        api.put(route, json=change).raise_for_status()
        return source_from("ward 2/b", load_settings(home / "config.yaml")).location.passwords

    assert passwords_after(url=f"rtsp://127.0.0.1:{port}/other") == ("hush-1",)
    assert passwords_after(password="hush-5") == ("hush-5",)
    assert passwords_after(url=f"rtsp://127.0.0.1:{free_port()}/other") == ("",)
    assert not api.put("/api/setup/mqtt", json={"port": free_port()}).json()["mqtt"]["has_password"]
    for gone in (route, "/api/setup/mqtt", "/api/setup/webhooks/log"):
        now = api.delete(gone).json()
    assert (now["cameras"], now["mqtt"], now["webhooks"]) == ([], None, [])


def test_a_self_signed_camera_is_trusted_by_the_fingerprint_that_its_test_shows(api, tmp_path):
    route, tls = "/api/setup/cameras/door", self_signed(tmp_path / "camera").server_context
    with servers.serving(servers.mjpeg([SCENE.frame(0)] * 25, 25), tls) as server:
        api.put(route, json={"url": f"https://{server.host}/"})
        refused = api.post("/api/setup/test-camera", json={"name": "door"})
        shown = re.search("[0-9a-f]{64}", refused.text)[0]
        assert api.put(route, json={"fingerprint": shown}).json()["cameras"][0]["fingerprint"]
        assert api.post("/api/setup/test-camera", json={"name": "door"}).json()["width"] == 400
    moved = api.put(route, json={"url": f"rtsp://{server.host}/"})
    assert moved.json()["cameras"][0]["fingerprint"] is None


@pytest.fixture
def empty_site():
    """`run --serve`, with no config file and nobody enrolled."""
    program("redis-server")
    settings = load_settings(flags={"api.port": free_port()})
    address = dashboard_address(settings)
    with (
        running(
            "run", "--serve", "--port", settings.api.port, stdout=subprocess.DEVNULL
        ) as service,
        rig.client(address, api_token(settings)) as api,
    ):
        wait_for(lambda: rig.answers(address))
        api.settings = settings
        yield api
    assert service.returncode == 0


def test_an_empty_site_gets_a_camera_a_name_and_a_webhook_with_no_restart(
    page, empty_site, home, receiver
):
    api = empty_site

    def cameras():
        return {one["name"]: one for one in api.get("/api/status").json()["pipeline"]["cameras"]}

    with live_camera(SCENE) as url:
        page.goto(dashboard_link(api.settings))
        press(page.locator(".steps"), "Add a camera")
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Name", exact=False).first.fill("front door")
        dialog.get_by_label("URL").fill(url)
        press(dialog, "Test")
        expect(dialog).to_contain_text("400 \N{MULTIPLICATION SIGN} 226")
        press(dialog, "Save")

        expect_picture(page.locator(".board"))
        press(page, "Ignored area")
        page.locator("polygon").drag_to(page.locator(".board"), target_position={"x": 1, "y": 1})
        page.get_by_label("Ignored area 1: corner 3").press("Shift+ArrowUp")
        press(page, "Line")
        press(page, "Swap in and out")
        press(page, "Save")
        (area,) = wait_for(lambda: load_settings(home / "config.yaml").cameras["front door"].ignore)
        assert area == ((0, 0), (0.2, 0), (0.2, 0.25), (0, 0.3))

        config = home / "config.yaml"
        line = load_settings(config).cameras["front door"].lines["line 1"]
        assert (line.start, line.to, line.inside) == ((0.5, 0.15), (0.5, 0.85), "right")
        config.write_text(config.read_text() + "history:\n  snapshots: true  # By hand.\n")
        api.put(
            "/api/setup/cameras/front door", json={"link": "https://nvr.example/{camera}/{start}"}
        )
        go(page, "Live")
        wait_for(
            lambda: any(one["snapshot"] for one in api.get("/api/history").json()["kept"].values())
        )
        page.reload()
        press(page.locator(".steps"), "This was")
        expect_picture(dialog.locator(".snapshot"))
        assert "/front%20door/1" in dialog.get_by_role("link").get_attribute("href")
        dialog.get_by_role("textbox", name="Name").fill("Ada")
        press(dialog, "Save")
        press(dialog, "Done")

        # Other changes leave this camera's reader as it is, so its count goes on.
        walks = cameras()["front door"]["walks"]
        api.put("/api/setup/cameras/gate", json={"url": f"rtsp://127.0.0.1:{free_port()}/"})
        api.put("/api/setup/webhooks/log", json={"url": receiver.url, "secret": receiver.secret})
        wait_for(lambda: cameras().get("gate", {}).get("status") == "down")
        assert cameras()["front door"]["walks"] >= walks > 0
        api.delete("/api/setup/cameras/gate")
        wait_for(lambda: [one for one in receiver.events if one["data"].get("person") == "Ada"])
        wait_for(lambda: list(cameras()) == ["front door"])
        expect(page.locator(".steps")).to_be_hidden()
        assert "# By hand." in config.read_text()

        report = api.post("/api/setup/inspect", json={"name": "front door", "seconds": 1}).json()
        assert (report["facts"]["width"], report["sheet"][:4]) == (400, "iVBO")
