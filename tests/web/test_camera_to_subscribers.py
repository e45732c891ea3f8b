"""One generated walker, from an RTSP camera to everything that can listen."""

import json
import subprocess
from urllib.parse import unquote

from playwright.sync_api import expect

from gaitstream.client import Subscriber
from gaitstream.settings.load import load_settings
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from gaitstream.web.token import api_token, dashboard_address, dashboard_link
from tests.support.command import running
from tests.support.made import AWKWARD, body
from tests.support.needs import free_port, wait_for
from tests.web import rig

ENDED = "gaitstream.walk.ended"


def filmed(path, seed, rightwards=False):
    passage = Passage(body(1), start_s=1.5 + seed / 7, rightwards=rightwards)
    return film(path, Scene((passage,), (400, 226), seed=seed))


def test_a_walker_reaches_the_client_mqtt_a_webhook_and_the_dashboard(
    tmp_path, rtsp_server, mosquitto, receiver, page
):
    config = tmp_path / "site.yaml"
    site = {
        "cameras": {"door": {"source": rtsp_server.url("door")}},
        "mqtt": {"host": "127.0.0.1", "port": mosquitto.port},
        "webhooks": {"log": {"url": receiver.url, "secret": receiver.secret}},
        "api": {"port": free_port()},
    }
    config.write_text(json.dumps(site))
    settings = load_settings(config)
    address = dashboard_address(settings)
    with (
        mosquitto.listening() as heard,
        running("run", "--serve", "--config", config, stdout=subprocess.DEVNULL) as service,
        rig.client(address, api_token(settings)) as api,
    ):
        clips = [filmed(tmp_path / f"{n}.mp4", n, rightwards=n % 2 == 1) for n in range(5)]
        wait_for(lambda: rig.answers(address))
        videos = [("videos", (clip.name, clip.read_bytes())) for clip in clips[:4]]
        enrolled = api.post("/api/people", data={"name": AWKWARD}, files=videos).json()
        assert (enrolled["added"][0]["walks"], enrolled["warning"]) == (4, None)
        page.goto(dashboard_link(settings))
        expect(page.locator(".camera")).to_contain_text("door")

        with Subscriber(idle_s=rig.PATIENCE_S) as events:
            rtsp_server.publish(clips[4], "door")
            expect(page.locator(".track.named")).to_have_text(AWKWARD)
            event = next(one for one in events if one.type == ENDED and one.data.person)
        assert (event.data.person, event.data.camera) == (AWKWARD, "door")

        hooked = wait_for(lambda: [one for one in receiver.events if one["id"] == event.id])
        assert [one["data"]["person"] for one in hooked] == [AWKWARD]

        def topics():
            return {topic for topic, text in heard if event.id in text}

        wait_for(lambda: "gaitstream/events" in topics())
        (own,) = wait_for(lambda: [topic for topic in topics() if "/people/" in topic])
        assert [unquote(level) for level in own.split("/")] == ["gaitstream", "people", AWKWARD]
        wait_for(lambda: ("gaitstream/cameras/door/person", AWKWARD) in heard)

        expect(page.locator(".latest .who").first).to_have_text(AWKWARD)
        page.get_by_role("link", name="See all").click()
        expect(page.locator(f'[data-route*="{event.data.track}"]')).to_be_visible()
        assert f",door,{AWKWARD}," in api.get("/api/history.csv").text
    assert service.returncode == 0
