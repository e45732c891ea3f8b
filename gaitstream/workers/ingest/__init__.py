"""The ingest worker: cameras and files in, sightings onto the queue."""
