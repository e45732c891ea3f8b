"""Tells other systems who just walked past a fixed camera, from their gait."""

__version__ = "0.1.0"
