"""Check again on every save, and only what changed."""
