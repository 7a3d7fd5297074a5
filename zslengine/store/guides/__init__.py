"""Field guides on disk. See docs/reference/guides.md."""
