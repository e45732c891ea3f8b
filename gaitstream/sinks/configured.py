"""The sinks that the settings ask for. A sink's name is also that of its consumer group."""

from __future__ import annotations

from contextlib import closing
from typing import TYPE_CHECKING

from gaitstream.errors import InputError, SetupError
from gaitstream.settings.root import Settings
from gaitstream.sinks.mqtt import Mqtt, Statuses
from gaitstream.sinks.sink import SinkError

if TYPE_CHECKING:  # A site that has neither is spared the import of httpx.
    from gaitstream.sinks.frigate import FrigateSink
    from gaitstream.sinks.webhook import Webhook


def sink_named(
    settings: Settings, name: str, statuses: Statuses | None = None
) -> Mqtt | Webhook | FrigateSink:
    """Return one of `settings.sinks`, not yet connected. Only the service gives `statuses`."""
    section = name.replace("webhook:", "webhooks.", 1)
    try:
        if name == "mqtt":
            return Mqtt(settings, statuses)
        if name == "frigate" and settings.frigate:
            from gaitstream.sinks.frigate import FrigateSink

            return FrigateSink(settings.frigate, service=statuses is not None)
        from gaitstream.sinks.webhook import Webhook

        return Webhook(settings.webhooks[name.removeprefix("webhook:")])
    except OSError as error:
        raise SetupError(f"Cannot use {section}.ca_file: {error}.") from None
    except ValueError as error:
        raise SetupError(f"{section}: {error}.") from None


def try_sink(settings: Settings, name: str) -> str:
    """Send one `gaitstream.test` event, and say so. Raises InputError if it does not arrive."""
    with closing(sink_named(settings, name)) as sink:
        try:
            sink.check()
        except SinkError as error:
            failed = "The test failed" if name == "frigate" else "The test event was not delivered"
            raise InputError(f"{failed}: {error}") from None
    return "It answers." if name == "frigate" else "It took a test event."
