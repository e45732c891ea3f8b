"""The Python API: the pipeline inside the caller's process. `gaitstream` exports its names."""
