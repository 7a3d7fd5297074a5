"""Field guides on disk. See docs/guides.md."""
