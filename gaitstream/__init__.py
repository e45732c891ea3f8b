"""Tells other systems who just walked past a fixed camera, from their gait.

The names in `__all__` are the Python API. Each is imported when it is first used, so that the
command and `gaitstream.client` start without the video and learning libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gaitstream.errors import GaitstreamError
    from gaitstream.events import MissedEvent, WalkEvent
    from gaitstream.extraction.found import Walks
    from gaitstream.extraction.silhouettes import walks_from_masks
    from gaitstream.gait.walk import Walk
    from gaitstream.library.feed import Feed
    from gaitstream.library.identifier import Identifier
    from gaitstream.library.walks import walks_from_file, walks_from_frames
    from gaitstream.settings.load import load_settings
    from gaitstream.settings.root import Settings

__version__ = "0.1.0"

__all__ = [
    "Feed",
    "GaitstreamError",
    "Identifier",
    "MissedEvent",
    "Settings",
    "Walk",
    "WalkEvent",
    "Walks",
    "load_settings",
    "walks_from_file",
    "walks_from_frames",
    "walks_from_masks",
]

_MODULES = {
    "Feed": "library.feed",
    "GaitstreamError": "errors",
    "Identifier": "library.identifier",
    "MissedEvent": "events",
    "Settings": "settings.root",
    "Walk": "gait.walk",
    "WalkEvent": "events",
    "Walks": "extraction.found",
    "load_settings": "settings.load",
    "walks_from_file": "library.walks",
    "walks_from_frames": "library.walks",
    "walks_from_masks": "extraction.silhouettes",
}

if not TYPE_CHECKING:  # Else a type checker would accept any name.

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
