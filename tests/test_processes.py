"""Restarting and stopping children."""

import signal
import subprocess
import time

from gaitstream import processes
from gaitstream.processes import Child, stop_all
from tests.support.needs import wait_for


def test_a_child_that_keeps_dying_is_started_ever_more_slowly(monkeypatch, caplog):
    monkeypatch.setattr(processes, "FIRST_PAUSE_S", 0.05)
    monkeypatch.setattr(processes, "LONGEST_PAUSE_S", 0.2)
    child = Child("The worker", ["/bin/sh", "-c", "exit 3"])
    wait_for(lambda: child.revive() or child.crashes == 4)
    stop_all([child])
    assert [record.args[1:] for record in caplog.records] == [
        ("exited with status 3", pause_s) for pause_s in (0.05, 0.1, 0.2, 0.2)
    ]


def test_only_a_silent_child_is_killed(monkeypatch):
    monkeypatch.setattr(processes, "FROZEN_S", 1.0)
    talking = ["/bin/sh", "-c", "while echo; do sleep 0.02; done"]
    frozen, lively = children = [Child("", talking, stdout=subprocess.PIPE) for _ in range(2)]
    frozen._process.send_signal(signal.SIGSTOP)

    def look():
        for child in children:
            child.kill_if_frozen(heard=bool(child.output()))
        return frozen.status

    assert (wait_for(look), lively.status) == (-9, None)
    lively.reap(0)


def test_a_child_that_will_not_stop_is_killed(monkeypatch):
    monkeypatch.setattr(processes, "GRACE_S", 0.2)
    deaf, obedient = Child("deaf", ["sleep", "600"]), Child("obedient", ["/bin/sh", "-c", "read _"])
    obedient.ask_to_stop()
    obedient.reap(time.monotonic() + 60)
    stop_all([deaf, obedient])
    assert (deaf.status, obedient.status) == (-9, 0)
