"""Fetch CUB, xlsa17 and Wikipedia's articles. See docs/downloads.md."""
