"""Find what moves, by comparing each frame with a model of the empty scene."""
