"""Frames to silhouettes: background model, tracking and cutting out. No I/O."""
