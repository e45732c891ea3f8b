"""The stages that have compiled loops. Importing this compiles them, or loads them from the cache.

Only what reads video imports it. `python -m gaitstream.vision.loops` fills the cache beforehand.
"""

from gaitstream.vision.background.adaptive import AdaptiveModel
from gaitstream.vision.segmentation.against_scene import against_scene

__all__ = ["AdaptiveModel", "against_scene"]
