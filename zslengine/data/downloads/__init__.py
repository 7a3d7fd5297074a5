"""Fetch CUB, xlsa17 and Wikipedia's articles."""
