"""Pieces of screen that the pages share."""
