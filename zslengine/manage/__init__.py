"""Look after the workspace: rename, delete, repeat and pack runs, and clear caches."""
