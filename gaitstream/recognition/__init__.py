"""Walks to names: clothing, features, classifiers and the stranger gate. No I/O."""
