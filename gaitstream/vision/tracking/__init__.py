"""Keep each moving body apart from the others, from frame to frame."""
