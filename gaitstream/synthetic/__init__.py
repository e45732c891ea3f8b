"""Generated walkers and scenes, for the demo, tests, benchmarks and the recogniser's prior."""
