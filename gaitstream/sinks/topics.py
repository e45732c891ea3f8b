"""MQTT topics, and the announcements that make Home Assistant show them."""

import json
import re
from hashlib import sha256
from typing import Literal
from urllib.parse import quote

from gaitstream import __version__


def level(name: str) -> str:
    """Return a name as one level of a topic. `urllib.parse.unquote` gives it back.

    >>> level("Zoë/#+")
    'Zoë%2F%23%2B'
    """
    return "".join(
        char if char.isprintable() and char not in "/+#%" else quote(char, safe="") for char in name
    )


class Topics:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix.rstrip("/")
        self.available = f"{self._prefix}/available"
        self.events = f"{self._prefix}/events"

    def person(self, name: str) -> str:
        return f"{self._prefix}/people/{level(name)}"

    def camera(self, camera: str, fact: Literal["person", "walk", "status"]) -> str:
        return f"{self._prefix}/cameras/{level(camera)}/{fact}"

    def announcements(self, camera: str, discovery_prefix: str) -> dict[str, str]:
        """Map discovery topics to their payloads: one device with two sensors."""
        # Home Assistant allows few characters in an id. The hash keeps like names apart.
        digest = sha256(self.camera(camera, "person").encode()).hexdigest()[:8]
        device_id = f"gaitstream_{re.sub('[^A-Za-z0-9]', '_', camera)[:40]}_{digest}"
        shared = {
            "availability_topic": self.available,
            "device": {"identifiers": [device_id], "name": camera, "model": "gaitstream camera"},
            "origin": {"name": "gaitstream", "sw_version": __version__},
        }
        sensors = {
            "person": {
                "name": "Last person",
                "icon": "mdi:walk",
                "state_topic": self.camera(camera, "person"),
                "json_attributes_topic": self.camera(camera, "walk"),
            },
            "status": {
                "name": "Status",
                "icon": "mdi:cctv",
                "entity_category": "diagnostic",
                "state_topic": self.camera(camera, "status"),
            },
        }
        return {
            f"{discovery_prefix}/sensor/{device_id}/{key}/config": json.dumps(
                {"unique_id": f"{device_id}_{key}", **sensor, **shared}
            )
            for key, sensor in sensors.items()
        }
