"""The names of MQTT topics."""

from typing import Literal
from urllib.parse import quote, unquote

CameraFact = Literal["person", "walk", "status", "pass", "recognised"]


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
        self.states = [f"{self._prefix}/cameras/+/+", self.presence("") + "+"]
        """Filters that match every retained state."""

    def person(self, name: str) -> str:
        return f"{self._prefix}/people/{level(name)}"

    def presence(self, person_id: str) -> str:
        """By id, so that it outlasts a rename, and so that the gallery can note it."""
        return f"{self._prefix}/presence/{level(person_id)}"

    def camera(self, camera: str, fact: CameraFact) -> str:
        return f"{self._prefix}/cameras/{level(camera)}/{fact}"

    def camera_of(self, topic: str) -> str | None:
        """Return the camera whose `walk` topic this is.

        >>> Topics("a/b").camera_of("a/b/cameras/hall%2F1/walk")
        'hall/1'
        """
        camera = unquote(topic.removeprefix(f"{self._prefix}/cameras/").removesuffix("/walk"))
        return camera if self.camera(camera, "walk") == topic else None
