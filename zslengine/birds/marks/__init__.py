"""Field marks: each part's colour, pattern and shape."""
