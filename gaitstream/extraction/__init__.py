"""The one path from a source to sightings, shared by every command and worker."""
