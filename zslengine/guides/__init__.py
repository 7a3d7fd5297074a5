"""Naming birds by a field guide. Nothing here imports torch."""
