"""Pieces of the Guides page."""
