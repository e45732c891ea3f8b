"""Whatever order a site's life takes, the erased are gone from every byte, and nothing else is.

The site is real: a gallery, Redis, an MQTT broker, and the service's loops in threads. Beside it
runs a plain model of who should be enrolled and which walks should be in the history.
"""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, field

import pytest

from gaitstream.bus.queue import Producer
from gaitstream.bus.server import open_broker
from gaitstream.enrolment import answers, changes, erasure
from gaitstream.gallery import backup, history, people, site
from gaitstream.settings.root import Settings
from gaitstream.supervisor.service import lock_for
from gaitstream.workers.deliver import deliver, sink_pumps
from gaitstream.workers.recognize import recognize
from gaitstream.workers.startup import start_service
from tests.support.made import bytes_under, sighting, walk
from tests.support.needs import program, wait_for

STEPS = 22
BODIES = 4


@dataclass
class Model:
    people: dict = field(default_factory=dict)
    """Each id's name, generated body and number of walks."""
    walks: dict = field(default_factory=dict)
    """Each track in the history, and whom it was named as."""

    def erase(self, person_ids):
        self.people = {one: facts for one, facts in self.people.items() if one not in person_ids}
        self.walks = {track: who for track, who in self.walks.items() if who not in person_ids}


class Life:
    def __init__(self, gallery, settings, folder, rng, restart_redis):
        self.gallery, self.settings, self.folder, self.rng = gallery, settings, folder, rng
        self.restart_redis = restart_redis
        self.model, self.backups = Model(), {}
        self.names, self.forgotten = {}, set()
        self.erased_bodies = set()
        """Their walks stay out of a restore, under whichever name the backup has them."""
        self.service, self.bus = ExitStack(), None

    def start(self):
        if self.bus:
            return
        stop, enter, settings = threading.Event(), self.service.enter_context, self.settings
        wait_for(enter(lock_for(settings, lasting=True)).try_acquire)
        self.bus = bus = enter(open_broker(settings, live=True)).bus
        site.record(self.gallery, settings)
        start_service(settings, bus, stop)
        sink_pumps(settings, bus)
        threads = enter(ThreadPoolExecutor(2))
        for loop in (recognize, deliver):
            self.service.callback(threads.submit(loop, settings, bus, stop).result)
        self.service.callback(stop.set)

    def stop(self):
        self.service.close()
        self.bus = None

    def restart(self):
        self.stop()
        self.restart_redis()
        self.start()

    def _new_name(self, person_id=None):
        name = "Q" + "".join(self.rng.choices("ghjkmpqvwxyz", k=9))
        self.names.setdefault(person_id, []).append(name)
        return name

    def _someone(self):
        if not self.model.people:
            self.enrol()
        return self.rng.choice(list(self.model.people))

    def enrol(self):
        taken = {body for _, body, _ in self.model.people.values()}
        if free := sorted(set(range(BODIES)) - taken):
            name, body = self._new_name(), self.rng.choice(free)
            offers = [
                changes.Offer(name, walk(body, take), "hall", f"{name}/{take}.mp4")
                for take in range(2)
            ]
            (added,) = changes.enrol(self.gallery, self.settings, offers).added
            self.names[added.person.id] = self.names.pop(None)
            self.model.people[added.person.id] = (name, body, 2)
            self.erased_bodies.discard(body)

    def rename(self):
        name = self._new_name(person_id := self._someone())
        assert changes.rename(self.gallery, self.settings, person_id, name) is None
        self.model.people[person_id] = (name, *self.model.people[person_id][1:])

    def run(self, in_path=None):
        """One clip shows the person, and one that has their name in its path shows a stranger."""
        name, body, _ = self.model.people[self._someone()]
        name = in_path or name
        self.start()
        sent = [
            sighting(
                who,
                0,
                camera=f"camera-{who % 2}",
                input=f"clips/{name.lower()}-{who}.mp4",
                alone=False,
            )
            for who in (BODIES, body)
        ]
        with Producer(self.bus, self.settings) as producer:
            for one in sent:
                producer.send(one, wait=True)
        wait_for(lambda: all(one.track in self._history() for one in sent))
        self.model.walks |= {one.track: self._history()[one.track] for one in sent}

    def confirm(self, person_id=None):
        """Give any walk to someone, rightly or not. None was alone, so none is learnt from."""
        person_id = person_id or self._someone()
        if self.model.walks:
            track = self.rng.choice(list(self.model.walks))
            said = answers.answer(self.gallery, self.settings, [track], "yes", person_id)
            assert said.warning is None
            self.model.walks[track] = person_id

    def merge(self):
        """Someone gets a second name, with a walk in the history and a clip, and loses it again."""
        into, double = self._someone(), people.new_id()
        people.add(self.gallery, double, name := self._new_name(into))
        self.run(name)
        self.confirm(double)
        assert changes.merge(self.gallery, self.settings, double, into) is None
        self.model.walks |= {one: into for one, who in self.model.walks.items() if who == double}

    def forget(self):
        person_id = self._someone()
        assert erasure.forget(self.gallery, self.settings, person_id) is None
        self.forgotten.add(person_id)
        _, body, walks = self.model.people[person_id]
        self.erased_bodies |= {body} if walks else set()
        self.model.erase({person_id})

    def backup(self):
        path = self.folder / f"{len(self.backups)}.backup"
        backup.write_backup(self.gallery, path)
        self.backups[path] = deepcopy(self.model)

    def restore(self):
        if not self.backups:
            return self.backup()
        path = self.rng.choice(list(self.backups))
        with backup.opened_backup(self.gallery, path) as saved:
            traces = backup.restore(self.gallery, saved, backup.plan_restore(self.gallery, saved))
        assert erasure.finish(self.gallery, self.settings, traces) is None
        then = deepcopy(self.backups[path])
        then.erase(self.forgotten)
        for one, (name, body, walks) in then.people.items():
            then.people[one] = (name, body, 0 if body in self.erased_bodies else walks)
        self.model.erase(set(self.model.people) - set(then.people))
        self.model = Model(then.people, then.walks | self.model.walks)
        return None

    def _history(self):
        events = history.everything(self.gallery, history.Filter(type="walk"))
        return {event["data"]["track"]: event["data"]["person_id"] for event in events}

    def check(self, everything):
        enrolled = {one.id: (one.name, one.walks) for one in people.everyone(self.gallery)}
        assert enrolled == {one: (name, n) for one, (name, _, n) in self.model.people.items()}
        assert self._history() == self.model.walks
        found = {
            person_id
            for person_id, names in self.names.items()
            if any(name.lower().encode() in everything for name in names)
        }
        assert found == set(self.model.people)


@pytest.mark.parametrize(("server", "seed"), [("named", 1), ("private", 2), ("named", 3)])
def test_any_sequence(gallery, home, tmp_path, mosquitto, redis_server, server, seed):
    program("redis-server")
    tree = {"mqtt": {"host": "127.0.0.1", "port": mosquitto.port}}
    tree |= {"redis": {"url": redis_server.url}} if server == "named" else {}
    rng = random.Random(seed)
    life = Life(gallery, Settings.model_validate(tree), tmp_path, rng, redis_server.restart)
    steps = ["enrol", "run", "run", "rename", "forget", "backup", "restore", "restart", "stop"]
    steps += ["confirm", "merge"]

    def everything():
        held = [bytes_under(home), bytes_under(redis_server.folder)]
        held.append(str(mosquitto.retained()).encode())
        if bus := life.bus:
            bus.redis.config_set("rdbcompression", "no")
            held += [bus.redis.dump(key) or b"" for key in bus.redis.scan_iter()]
        return b"\n".join(held).lower()

    with life.service:
        for step in ["enrol", "run", "merge", "rename", *rng.choices(steps, k=STEPS), "forget"]:
            print(step)
            getattr(life, step)()
            if step in ("forget", "restore"):
                life.check(everything())
        life.restart()
        life.check(everything())
        while life.model.people:
            life.forget()
        life.check(everything())
