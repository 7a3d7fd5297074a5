"""Pieces of the Parts page."""
