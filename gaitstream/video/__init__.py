"""Sources: decoding, timestamps and reconnecting."""
