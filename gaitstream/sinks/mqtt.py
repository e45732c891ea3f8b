"""Publish events, and the states that follow from them, to an MQTT broker."""

import secrets
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cached_property
from hashlib import sha256

from gaitstream.events import CameraEvent, ErasedEvent, Event, MissedEvent, RevisedEvent, WalkEvent
from gaitstream.gallery import deliveries, history, people
from gaitstream.gallery.locks import open_impatient
from gaitstream.gallery.store import Gallery
from gaitstream.settings.root import Settings
from gaitstream.sinks.broker import Connection
from gaitstream.sinks.home_assistant import Discovery
from gaitstream.sinks.passes import Passes
from gaitstream.sinks.presence import PersonStates
from gaitstream.sinks.retained import Retained, retained_days
from gaitstream.sinks.sink import GALLERY_WAIT_S, Filter, SinkError, trial_event
from gaitstream.sinks.states import CameraStates, read_walk
from gaitstream.sinks.topics import Topics
from gaitstream.video.source import FILE_CAMERA

REVIEW_S = 30.0
"""How often to look for states that have expired, and to try refused topics again."""
CAMERA, PERSON = "camera:", "person:"
"""What the subject of a camera's topics starts with, and that of a person's."""

Statuses = Callable[[], Mapping[str, str]]
"""Gives the present status of each live camera."""


class Mqtt:
    """Publishes at QoS 1, and waits for the broker to confirm each message.

    Only the service gives `statuses`. Without them it is a passing command's client, which leaves
    `available` and the set of cameras as they are.
    """

    def __init__(self, settings: Settings, statuses: Statuses | None = None) -> None:
        assert settings.mqtt is not None
        self._settings, self._days = settings.mqtt, retained_days(settings)
        self._configured: Collection[str] = settings.cameras.keys()
        self._statuses = statuses
        self._filter = Filter(self._settings)
        self._topics = Topics(self._settings.prefix)
        self._discovery = Discovery(self._settings)
        self._connection = Connection(self._settings)
        self._cameras = CameraStates(self._settings)
        self._people = PersonStates(settings)
        self._passes = Passes(self._topics)
        self._recalled = self._synchronised = False
        self._generation, self._review_due_s = -1, 0.0
        self._published: set[tuple[str, str]] = set()
        """The event in hand, with each topic that has it, so that a retry repeats none."""

    @cached_property
    def _gallery(self) -> Gallery:
        return open_impatient(GALLERY_WAIT_S)

    @cached_property
    def _retained(self) -> Retained:
        return Retained(self._gallery, self._connection)

    @property
    def complaint(self) -> str | None:
        refusals = list(self._retained.refused.values()) if self._synchronised else []
        return str(refusals[0]) if refusals else None

    def ready(self) -> None:
        if not (self._synchronised and self._connection.is_open):
            self._connect()
        elif self._gallery.generation != self._generation or time.monotonic() > self._review_due_s:
            self._put(self._review() | self._retained.refused.keys())
        if self._connection.will_was_published:
            self._say("online")

    def send(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, ErasedEvent):
                self._erase(event.data.person_id)
            self._locate(event)
            if self._filter.admits(event):
                self._forward(event)

    def check(self) -> None:
        """Publish one `gaitstream.test` event, or raise SinkError."""
        with closing(Connection(self._settings)) as connection:
            connection.open(_passing_id())
            connection.publish(self._topics.events, trial_event()[1])

    def close(self) -> None:
        if self._statuses and self._connection.is_open:
            with suppress(SinkError):  # A clean disconnection sends no last will.
                self._say("offline")
        self._connection.close()
        if "_gallery" in vars(self):
            self._gallery.close()

    def _connect(self) -> None:
        """A broker that was away may have lost what it retained, or gone back to an older copy."""
        self._synchronised = False
        if self._statuses:
            site = sha256(f"{self._gallery.id} {self._topics.available}".encode()).hexdigest()
            self._connection.open(f"gaitstream{site[:12]}", will=self._topics.available)
        else:
            self._connection.open(_passing_id())
        self._retained.read([*self._topics.states, self._discovery.filter])
        if not self._recalled:
            self._recall()
            self._recalled = True
        self._review()
        cameras = (CAMERA + name for name in self._cameras.names)
        self._put({*self._retained.subjects, *cameras, *(PERSON + p for p in self._people.names)})
        if self._statuses:
            self._say("online")
        self._synchronised = True

    def _say(self, availability: str) -> None:
        self._connection.will_was_published = False
        self._connection.publish(self._topics.available, availability, retain=True)

    def _recall(self) -> None:
        """Work out the states at the start, and which cameras still exist."""
        held, gallery = self._retained.held, self._gallery
        statuses = self._statuses() if self._statuses else {}
        present = {*self._configured, *statuses}
        self._adopt(present)
        subjects = self._retained.subjects
        earlier = {each.removeprefix(CAMERA) for each in subjects if each.startswith(CAMERA)}
        if not self._statuses:
            present = earlier
        elif not self._configured:  # The config does not say which there are, so go by their use.
            walked = (name for name in earlier if read_walk(held.get(self._walk_topic(name))))
            present |= earlier & {*walked, *history.cameras(gallery)}
        for camera in filter(self._settings.watches, present):
            self._cameras.recall(camera, gallery, held)
            shown = held.get(self._topics.camera(camera, "status"))
            if status := statuses.get(camera, shown and ("down" if self._statuses else shown)):
                self._cameras.statuses[camera] = status

    def _adopt(self, present: Collection[str]) -> None:
        """Take on topics that are this site's but not noted, as after a restore on a new disk."""
        known = {*people.names(self._gallery), *people.merged(self._gallery)}

        def is_ours(person_id: str) -> bool:
            return person_id in known or deliveries.is_erased(self._gallery, person_id)

        for topic, payload in self._retained.held.items():
            if topic == self._topics.presence(last := topic.rpartition("/")[2]) and is_ours(last):
                device = self._discovery.person(last, "", tracked=True)
                self._retained.adopt(PERSON + last, [topic, *device])
            if (camera := self._topics.camera_of(topic)) is None:
                continue
            if camera in present or is_ours((read_walk(payload) or {}).get("person_id") or ""):
                states = (self._topics.camera(camera, fact) for fact in ("person", "status"))
                topics = [topic, *states, *self._discovery.camera(camera)]
                self._retained.adopt(CAMERA + camera, topics)

    def _walk_topic(self, camera: str) -> str:
        return self._topics.camera(camera, "walk")

    def _review(self) -> set[str]:
        """Follow the gallery, and return the subjects that changed."""
        generation = self._gallery.generation
        changed = {CAMERA + name for name in self._cameras.follow(self._gallery, self._days)}
        changed |= {
            PERSON + each for each in self._people.follow(self._gallery, self._retained.held)
        }
        self._generation, self._review_due_s = generation, time.monotonic() + REVIEW_S
        return changed

    def _put(self, subjects: Iterable[str], repeat: Sequence[str] = ()) -> None:
        for subject in sorted(subjects):
            self._retained.put(subject, self._wanted(subject), repeat)

    def _wanted(self, subject: str) -> dict[str, str]:
        key = subject.partition(":")[2]
        if subject.startswith(CAMERA) and key in self._cameras.names:
            device = {} if key == FILE_CAMERA else self._discovery.camera(key)
            return device | self._cameras.messages(key)
        if subject.startswith(PERSON) and self._people.is_shown(key):
            name, tracked = self._people.names[key], self._people.is_tracked(key)
            return self._people.messages(key) | self._discovery.person(key, name, tracked=tracked)
        return {}

    def _erase(self, person_id: str) -> None:
        retained = self._retained
        self._people.forget(person_id)
        cameras = {CAMERA + name for name in self._cameras.forget(person_id)}
        self._put({PERSON + person_id, *cameras, *retained.outdated})
        if retained.outdated:  # One of those old messages may name them.
            raise retained.refused[min(retained.outdated)]

    def _locate(self, event: Event) -> None:
        """Bring people's states up to date. Unlike a chime, that is right however late it is."""
        if not isinstance(event, WalkEvent | RevisedEvent) or event.data.old:
            return
        walk = event.data.model_dump(mode="json")
        if isinstance(event, RevisedEvent):
            self._put(PERSON + each for each in self._people.revise(self._gallery, walk))
            if self._cameras.revise(event.data):
                self._put([CAMERA + event.data.camera])
        elif event.type == "gaitstream.walk.ended" and self._people.see(walk):
            self._put([PERSON + walk["person_id"]])

    def _forward(self, event: Event) -> None:
        payload, messages = self._filter.payload(event), {}
        if isinstance(event, CameraEvent):
            self._cameras.statuses[event.data.camera] = event.data.status
            self._show(event, event.data.camera, [self._topics.camera(event.data.camera, "status")])
        elif isinstance(event, WalkEvent) and not event.data.old:
            walk = event.data
            self._cameras.see(walk)
            states = [self._walk_topic(walk.camera), self._topics.camera(walk.camera, "person")]
            self._show(event, walk.camera, states)
            if walk.person is not None:
                messages[self._topics.person(walk.person)] = payload
            messages |= self._passes.messages(event)
        elif isinstance(event, MissedEvent) and not event.data.old:
            self._show(event, event.data.camera, [])
            messages |= self._passes.messages(event)
        for topic, text in (messages | {self._topics.events: payload}).items():
            if (event.id, topic) not in self._published:
                self._connection.publish(topic, text)
                self._published.add((event.id, topic))
        self._published.clear()

    def _show(self, event: Event, camera: str, states: Sequence[str]) -> None:
        """Publish the camera's states, `states` even if they are as before."""
        self._cameras.names.add(camera)
        self._put([CAMERA + camera], () if (event.id, "") in self._published else states)
        self._published.add((event.id, ""))


def _passing_id() -> str:
    return f"gaitstream{secrets.token_hex(6)}"
