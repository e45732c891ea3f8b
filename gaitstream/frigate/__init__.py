"""The Frigate recorder: its HTTP API, its cameras, and which of its objects a walk is."""
