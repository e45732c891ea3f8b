"""Choose the background model."""

from gaitstream.settings.vision import VisionSettings
from gaitstream.vision.background import WalkerSubtractor
from gaitstream.vision.foreground import Subtractor
from gaitstream.vision.mog2 import Mog2Subtractor


def make_subtractor(settings: VisionSettings) -> Subtractor:
    """Return a new background model for one camera."""
    return WalkerSubtractor() if settings.background == "walker" else Mog2Subtractor()
