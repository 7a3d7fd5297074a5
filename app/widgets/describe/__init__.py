"""Pieces of the Describe page."""
