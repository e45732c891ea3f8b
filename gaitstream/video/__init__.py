"""Files, folders and cameras to upright frames whose times always increase."""
