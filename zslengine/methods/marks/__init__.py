"""The heads that name field marks."""
