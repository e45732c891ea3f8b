"""Cut one body out of its box, without its shadow, and check that it is whole."""
