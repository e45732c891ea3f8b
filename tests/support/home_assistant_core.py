"""Runs Home Assistant's core, its MQTT integration and automations, with no web server.

This needs Home Assistant's own Python. Arguments: the config folder, and the broker's port. It
prints a line of JSON for each change of state and each `told` event, and ends with its input.
"""

import asyncio
import json
import logging
import sys
from pathlib import Path
from types import MappingProxyType

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.components.mqtt import const
from homeassistant.setup import async_setup_component


def say(**line):
    print(json.dumps(line, default=str), flush=True)


class Complaints(logging.Handler):
    def emit(self, record):
        say(complaint=self.format(record))


@core.callback
def on_change(event):
    new = event.data["new_state"]
    attributes = dict(new.attributes) if new else {}
    say(entity=event.data["entity_id"], state=new and new.state, attributes=attributes)


async def main(folder, port):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    hass.config.components.update({"http", "file_upload"})
    loader.async_setup(hass)
    config = json.loads(Path(folder, "configuration.yaml").read_text())
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    logging.getLogger().addHandler(Complaints(logging.WARNING))
    hass.bus.async_listen("state_changed", on_change)
    hass.bus.async_listen("told", core.callback(lambda event: say(told=dict(event.data))))
    for domain in ("homeassistant", "automation"):
        assert await async_setup_component(hass, domain, config)
    entry = config_entries.ConfigEntry(
        domain="mqtt",
        title="broker",
        data={"broker": "127.0.0.1", "port": int(port), "protocol": "5"},
        options={},
        source="user",
        version=const.CONFIG_ENTRY_VERSION,
        minor_version=const.CONFIG_ENTRY_MINOR_VERSION,
        unique_id=None,
        discovery_keys=MappingProxyType({}),
        subentries_data=None,
    )
    await hass.config_entries.async_add(entry)
    await hass.async_start()
    await asyncio.to_thread(sys.stdin.read)
    await hass.async_stop()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
