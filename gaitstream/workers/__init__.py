"""The ingest, recognition and delivery workers, and their health."""
