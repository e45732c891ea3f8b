"""The routes under /api/. Each is a thin call of what the commands call too."""
