"""A folder of photos to their names."""
