"""Frames to the outlines of tracked bodies; `follower.Follower` is the entry. No I/O."""
