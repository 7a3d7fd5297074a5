"""Data to run."""
