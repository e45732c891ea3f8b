"""A real Home Assistant core, connected to the test's broker."""

import json
import shutil
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.support.needs import program, wait_for

BLUEPRINTS = Path(__file__).parents[2] / "examples/blueprints"


class HomeAssistant:
    """`lines` grows by what home_assistant_core.py prints."""

    def __init__(self):
        self.lines = []

    def changes(self, entity):
        return [line for line in self.lines if line.get("entity") == entity]

    def state(self, entity):
        return ([None] + [line["state"] for line in self.changes(entity)])[-1]

    def reaches(self, entity, state):
        wait_for(lambda: self.state(entity) == state)

    def each(self, kind):
        return [line[kind] for line in self.lines if kind in line]


@contextmanager
def home_assistant(folder, port, automations):
    shutil.copytree(BLUEPRINTS, folder / "blueprints/automation")
    (folder / "configuration.yaml").write_text(json.dumps({"automation": automations}))
    python = Path(program("hass")).resolve().with_name("python")
    command = [python, "-P", Path(__file__).with_name("home_assistant_core.py"), folder, str(port)]
    core = HomeAssistant()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        reader = threading.Thread(target=core.lines.extend, args=(map(json.loads, process.stdout),))
        reader.start()
        try:
            yield core
        finally:
            process.kill()
            reader.join()
            for line in core.lines:  # pytest shows this if the test fails.
                print({key: value for key, value in line.items() if key != "attributes"})
