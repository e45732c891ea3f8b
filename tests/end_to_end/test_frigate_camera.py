"""With only Frigate in the config: from its restream to a label, a link and someone at home."""

import json
import subprocess

import numpy as np
from playwright.sync_api import expect

from gaitstream.settings.load import load_settings
from gaitstream.synthetic.scene import Passage, Scene
from gaitstream.synthetic.video import film
from gaitstream.web.token import dashboard_link
from tests.support.command import gaitstream, running
from tests.support.made import body
from tests.support.needs import free_port, wait_for
from tests.web import rig

LAPS = 12
DELAY_S = 0.7
"""By which the stand-in sees each frame later than gaitstream does."""


def scene_of(seed):
    passage = Passage(body(1), start_s=1.5 + seed / 7, rightwards=seed % 2 == 1)
    return Scene((passage,), size=(400, 226), seed=seed)


def feet(scene, time_s):
    rows, columns = np.nonzero(scene.truth(time_s))
    return (columns.min() + columns.max()) / 2 / scene.size[0], rows.max() / scene.size[1]


def test_a_walker_is_named_in_frigate(tmp_path, frigate, rtsp_server, mosquitto):
    scenes = [scene_of(seed) for seed in range(4)]
    *known, clip = (film(tmp_path / f"{scene.seed}.mp4", scene) for scene in scenes)
    gaitstream("enroll", "Ada", *known)
    frigate.config = {"cameras": {"door": {}}, "go2rtc": {"streams": {"door": "rtsp://*:*@cam"}}}
    site = {
        "frigate": frigate.settings | {"restream": rtsp_server.url("")},
        "cameras": {
            "door": {"lines": {"step": {"from": [0.5, 0], "to": [0.5, 1], "inside": [1, 1]}}}
        },
        "mqtt": {"host": "127.0.0.1", "port": mosquitto.port},
        "api": {"port": free_port()},
    }
    (config := tmp_path / "site.yaml").write_text(json.dumps(site))
    scene, began = scenes[-1], rtsp_server.publish(clip).began
    first_s, last_s = scene.passages[0].start_s + 1, scene.duration_s - 2
    for lap in range(LAPS):
        start = began + lap * round(scene.duration_s * scene.fps) / scene.fps + first_s + DELAY_S
        frigate.follow(
            start,
            last_s - first_s,
            feet(scene, first_s),
            feet(scene, last_s),
            end_time=start + last_s - first_s,
        )
    with running("run", "--serve", "--config", config, stdout=subprocess.DEVNULL) as service:
        object_id, label, _ = wait_for(lambda: frigate.writes, 120)[0]
        assert label == "Ada"
        wait_for(lambda: '"presence":"home"' in str(mosquitto.retained()))
        with rig.chromium() as browser, rig.tab(browser) as page:
            page.goto(dashboard_link(load_settings(config)))
            page.get_by_role("navigation").get_by_role("link", name="Walks").click()
            for text, file in (("Recording", "clip.mp4"), ("Snapshot", "snapshot.jpg")):
                link = page.locator(f'a[href="{frigate.url}/api/events/{object_id}/{file}"]')
                expect(link).to_have_text(text, timeout=1000 * rig.PATIENCE_S)
        gaitstream("people", "forget", "Ada", "--yes")
        assert not any(each["sub_label"] for each in frigate.objects.values())
        assert "Ada" not in str(mosquitto.retained())
    assert service.returncode == 0
