"""The SQLite file: people, walks, history and the audit log."""
