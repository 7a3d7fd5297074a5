"""Class articles as numbers."""
