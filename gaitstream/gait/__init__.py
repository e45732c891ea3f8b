"""One track's outlines to gait cycles and walks. No I/O."""
