"""The ingest, recognition and delivery loops, and their supervisor."""
