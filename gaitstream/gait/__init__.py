"""Silhouettes to gait cycles and gait energy images. No I/O."""
