"""A run and its dependencies as one file."""
