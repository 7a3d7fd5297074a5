"""Data sets, splits, articles and photo decoding."""
