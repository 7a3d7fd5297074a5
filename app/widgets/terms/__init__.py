"""Pieces of the Terms page."""
