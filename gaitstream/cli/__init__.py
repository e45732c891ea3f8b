"""The commands. Each imports what is heavy as it starts, so that `--help` is quick."""
