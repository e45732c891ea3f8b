"""The SQLite file: people, walks, the history, reviews, the audit log and the site's state."""
