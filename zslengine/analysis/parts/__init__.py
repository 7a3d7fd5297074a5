"""Detections beside annotations."""
