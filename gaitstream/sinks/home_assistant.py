"""The announcements from which Home Assistant discovers devices."""

import json
import re
from hashlib import sha256
from typing import Any

from gaitstream import __version__
from gaitstream.settings.sinks import MqttSettings
from gaitstream.sinks.topics import Topics

Entities = dict[tuple[str, str], dict[str, Any]]
"""Each entity's options, by its platform and its key within the device."""


class Discovery:
    """Each method maps discovery topics to their payloads."""

    def __init__(self, settings: MqttSettings) -> None:
        self._settings = settings
        self._topics = Topics(settings.prefix)
        self.filter = f"{settings.discovery_prefix}/+/+/+/config"

    def camera(self, camera: str) -> dict[str, str]:
        # The name and its attributes share a topic, or they would change one after the other.
        walk = self._topics.camera(camera, "walk")
        entities: Entities = {
            ("sensor", "person"): {
                "name": "Last person",
                "icon": "mdi:walk",
                "state_topic": walk,
                "value_template": "{{ value_json.get('person') or 'unknown' }}",
                "json_attributes_topic": walk,
            },
            ("sensor", "status"): {
                "name": "Status",
                "icon": "mdi:cctv",
                "entity_category": "diagnostic",
                "state_topic": self._topics.camera(camera, "status"),
            },
            ("event", "pass"): {
                "name": "Pass",
                "icon": "mdi:walk",
                "state_topic": self._topics.camera(camera, "pass"),
                "event_types": ["known", "unknown", "missed"],
            },
            ("event", "recognised"): {
                "name": "Recognised",
                "icon": "mdi:account-check",
                "state_topic": self._topics.camera(camera, "recognised"),
                "event_types": ["known"],
            },
        }
        for options in entities.values():
            options["availability_topic"] = self._topics.available
        device_id = _device_id(camera, self._topics.camera(camera, "person"))
        return self._device(device_id, camera, "gaitstream camera", entities)

    def person(self, person_id: str, name: str, *, tracked: bool) -> dict[str, str]:
        """These are always available: a restart of ours must not look like a homecoming."""
        topic = self._topics.presence(person_id)
        entities: Entities = {
            ("sensor", "last_seen"): {
                "name": "Last seen",
                "device_class": "timestamp",
                "state_topic": topic,
                "value_template": "{{ value_json.last_seen }}",
            },
            ("sensor", "where"): {
                "name": "Where",
                "icon": "mdi:map-marker",
                "state_topic": topic,
                "value_template": "{{ value_json.camera }}",
            },
        }
        if tracked:
            entities["device_tracker", "presence"] = {
                "name": None,
                "source_type": "router",
                "state_topic": topic,
                "value_template": "{{ value_json.presence }}",
                "payload_not_home": "away",
            }
        return self._device(_device_id(person_id, topic), name, "gaitstream person", entities)

    def _device(self, device_id: str, name: str, model: str, entities: Entities) -> dict[str, str]:
        if not self._settings.discovery:
            return {}
        shared = {
            "device": {"identifiers": [device_id], "name": name, "model": model},
            "origin": {"name": "gaitstream", "sw_version": __version__},
        }
        return {
            f"{self._settings.discovery_prefix}/{platform}/{device_id}/{key}/config": json.dumps(
                {"unique_id": f"{device_id}_{key}", **options, **shared}
            )
            for (platform, key), options in entities.items()
        }


def _device_id(label: str, topic: str) -> str:
    """Home Assistant allows few characters in an id. The hash keeps like names and sites apart."""
    digest = sha256(topic.encode()).hexdigest()[:8]
    return f"gaitstream_{re.sub('[^A-Za-z0-9]', '_', label)[:40]}_{digest}"
