"""Photos and class centres in an embedding space."""
